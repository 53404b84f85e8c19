package helm

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// RepeatableFuncs replaces those of Sprig's functions that give another result each time, so that the same input gives
// the same bytes. https://masterminds.github.io/sprig/
func RepeatableFuncs(seed string) template.FuncMap {
	funcs := SortingFuncs()
	maps.Copy(funcs, randomFuncs(seed))
	maps.Copy(funcs, clockFuncs())
	maps.Copy(funcs, cryptoFuncs())
	return funcs
}

// SortingFuncs replaces Sprig's keys and values, whose order is random.
func SortingFuncs() template.FuncMap {
	return template.FuncMap{"keys": sortedKeys, "values": sortedValues}
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

func randomFuncs(seed string) template.FuncMap {
	const (
		digits  = "0123456789"
		letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
		// These are the marks that mean nothing to YAML, so that no one seed breaks a chart for good.
		marks = "$()+./;=^_"
	)
	stream := rand.NewChaCha8(sha256.Sum256([]byte(seed)))
	random := rand.New(stream)
	textOf := func(alphabet string) func(int) string {
		return func(length int) string {
			text := make([]byte, max(length, 0))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	bytesOf := func(length int) []byte {
		data := make([]byte, length)
		_, _ = stream.Read(data) // It never fails.
		return data
	}
	return template.FuncMap{
		"randAlpha":    textOf(letters),
		"randAlphaNum": textOf(letters + digits),
		"randAscii":    textOf(letters + digits + marks),
		"randNumeric":  textOf(digits),
		"randBytes":    func(length int) string { return base64.StdEncoding.EncodeToString(bytesOf(length)) },
		"randInt":      func(low, high int) int { return low + random.IntN(high-low) },
		"shuffle": func(text string) string {
			runes := []rune(text)
			random.Shuffle(len(runes), func(i, j int) { runes[i], runes[j] = runes[j], runes[i] })
			return string(runes)
		},
		"uuidv4": func() string {
			b := bytesOf(16)
			b[6] = b[6]&0x0f | 0x40
			b[8] = b[8]&0x3f | 0x80
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		},
	}
}

// clockFuncs stop the clock at the start of 2000, in UTC.
func clockFuncs() template.FuncMap {
	now := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	// Sprig takes anything that is no date for the present.
	timeOf := func(date any) time.Time {
		switch date := date.(type) {
		case time.Time:
			return date
		case *time.Time:
			return *date
		case int:
			return time.Unix(int64(date), 0)
		case int32:
			return time.Unix(int64(date), 0)
		case int64:
			return time.Unix(date, 0)
		}
		return now
	}
	sprigs := sprig.TxtFuncMap()
	dateInZone := func(layout string, date any, zone string) string {
		if zone == "Local" {
			zone = "UTC"
		}
		return sprigs["dateInZone"].(func(string, any, string) string)(layout, timeOf(date), zone)
	}
	toDate := func(layout, text string) time.Time {
		date, _ := time.ParseInLocation(layout, text, time.UTC) // Sprig gives the zero time too.
		return date
	}
	durationRound := func(duration any) string {
		if since, isDate := duration.(time.Time); isDate {
			duration = int64(now.Sub(since))
		}
		return sprigs["durationRound"].(func(any) string)(duration)
	}
	return template.FuncMap{
		"now":            func() time.Time { return now },
		"ago":            func(date any) string { return now.Sub(timeOf(date)).Round(time.Second).String() },
		"durationRound":  durationRound,
		"toDate":         toDate,
		"mustToDate":     func(layout, text string) (time.Time, error) { return time.ParseInLocation(layout, text, time.UTC) },
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
	}
}

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// cryptoFuncs give fixed text of the right shape, which also saves the time to make keys.
func cryptoFuncs() template.FuncMap {
	block := func(kind string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte("a stand-in for what the chart generates")}))
	}
	key := block("RSA PRIVATE KEY")
	hash := "$2a$10$" + strings.Repeat("x", 53)
	funcs := template.FuncMap{
		"genPrivateKey": func(string) string { return key },
		"bcrypt":        func(string) string { return hash },
		"htpasswd":      func(user, _ string) string { return user + ":" + hash },
		"encryptAES":    encryptAES,
	}
	for _, name := range []string{
		"buildCustomCert", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	} {
		funcs[name] = func(...any) certificate { return certificate{Cert: block("CERTIFICATE"), Key: key} }
	}
	return funcs
}

// encryptAES gives what Sprig's decryptAES reads: an initialisation vector, here of zeros, then the text in AES-256-CBC.
func encryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	vector := make([]byte, aes.BlockSize)
	padding := aes.BlockSize - len(text)%aes.BlockSize
	message := append([]byte(text), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(message, message)
	return base64.StdEncoding.EncodeToString(slices.Concat(vector, message)), nil
}
