package download

import (
	"encoding/json"
	"io"
	"strings"
)

// A jsonWalker steps through a JSON text, and holds no more than maxPart bytes of it at a time.
type jsonWalker struct {
	*json.Decoder
	room *io.LimitedReader
}

func newJSONWalker(text io.Reader) jsonWalker {
	room := &io.LimitedReader{R: text, N: maxPart}
	return jsonWalker{json.NewDecoder(room), room}
}

// each reads an object or an array, whichever open starts, and has visit read each of its values. null has none.
func (w jsonWalker) each(open json.Delim, visit func(key string) error) error {
	token, err := w.Token()
	switch {
	case err != nil || token == nil:
		return err
	case token != open:
		return errLayout
	}
	for w.More() {
		w.room.N = maxPart
		if open == '{' {
			if token, err = w.Token(); err != nil {
				return err
			}
		}
		key, _ := token.(string)
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err = w.Token()
	return err
}

func (w jsonWalker) skip(string) error { return w.Decode(new(json.RawMessage)) }

// outlineJSON reads what `helm repo index --json` writes. A span is a list without its brackets.
func outlineJSON(text io.Reader) (outline, error) {
	var charts outline
	w := newJSONWalker(text)
	chart := func(name string) error {
		var where span
		err := w.each('[', func(string) error {
			if where == (span{}) {
				where.start = w.InputOffset()
			}
			err := w.skip("")
			where.end = w.InputOffset()
			return err
		})
		if err != nil {
			return err
		}
		return charts.add(name, where)
	}
	err := w.each('{', func(key string) error {
		if key != "entries" {
			return w.skip(key)
		}
		charts = outline{}
		return w.each('{', chart)
	})
	return charts, err
}

func decodeJSONChart(chart io.Reader, add func(release) error) error {
	w := newJSONWalker(io.MultiReader(strings.NewReader("["), chart, strings.NewReader("]")))
	return w.each('[', func(string) error {
		var r release
		if err := w.Decode(&r); err != nil {
			return err
		}
		return add(r)
	})
}
