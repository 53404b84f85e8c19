package worker

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
)

// An Attachment is a large part of many requests, such as a chart. It is hashed once, and sent to each worker once. A
// request names it by its Key.
type Attachment struct {
	Key   Key
	value any
	size  int
}

// Key stands for the content of an Attachment.
type Key [sha256.Size]byte

// Attach returns the attachment of a value, which must hold no map and must not change.
func Attach(value any) (*Attachment, error) {
	body, err := encode(value)
	return &Attachment{Key: sha256.Sum256(body), value: value, size: len(body)}, err
}

// maxHeldBytes bounds the attachments that a worker keeps for later jobs. What it makes of them is several times larger.
const maxHeldBytes = 16 << 20

// A delivery is an attachment on its way to a worker.
type delivery struct {
	Key  Key
	Body []byte
}

// deliver adds to a job the attachments that the worker lacks.
func (p *process) deliver(j *job) error {
	if p.held == nil || p.heldBytes > maxHeldBytes {
		p.held = map[Key]bool{}
		p.heldBytes = 0
		p.lastBytes = 0
		j.Forget = true
	}
	for _, a := range j.attachments {
		if p.held[a.Key] {
			continue
		}
		body, err := encode(a.value)
		if err != nil {
			return err
		}
		j.Deliveries = append(j.Deliveries, delivery{a.Key, body})
		p.held[a.Key] = true
		// The last is not counted until another comes, so that one which is too large alone is kept too.
		p.heldBytes += p.lastBytes
		p.lastBytes = a.size
	}
	return nil
}

// held has what this worker was sent: a delivery, and after its first use what was made of that.
var held = map[Key]any{} //nolint:gochecknoglobals // The worker's own store.

func hold(j job) {
	if j.Forget {
		clear(held)
	}
	for _, d := range j.Deliveries {
		held[d.Key] = d
	}
}

// Attached returns what prepare makes of an attachment of the request that is being served. Later requests share the result.
func Attached[Sent, Prepared any](key Key, prepare func(Sent) Prepared) Prepared {
	if d, isNew := held[key].(delivery); isNew {
		var sent Sent
		if gob.NewDecoder(bytes.NewReader(d.Body)).Decode(&sent) != nil {
			os.Exit(exitBrokenJob)
		}
		held[key] = prepare(sent)
	}
	return held[key].(Prepared)
}
