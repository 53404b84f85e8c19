package helm

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// packed is a chart on its way to a worker, as Files or as an Archive.
type packed struct {
	Files        []file
	Archive      []byte
	Dependencies []packedDependency
}

// A packedDependency is as a dependency.
type packedDependency struct {
	Index   int
	Chart   *packed
	Absence int
}

// absentVersion, and then the number of the absence, is the version of the empty chart that takes the place of a
// dependency which is not to be had. Helm's own code then decides whether that is switched off.
const absentVersion = "0.0.0-absent."

func (p *packed) load() (*chart.Chart, error) {
	loaded, err := p.loadAlone()
	if err != nil {
		return nil, err
	}
	var absent []*chart.Chart
	for _, d := range p.Dependencies {
		if d.Index >= len(loaded.Metadata.Dependencies) {
			continue
		}
		wanted := loaded.Metadata.Dependencies[d.Index]
		if d.Chart == nil {
			wanted.Version = absentVersion + strconv.Itoa(d.Absence)
			absent = append(absent, &chart.Chart{Metadata: &chart.Metadata{Name: wanted.Name, Version: wanted.Version}})
			continue
		}
		sub, err := d.Chart.load()
		if err != nil {
			return nil, fmt.Errorf("dependency %s: %w", wanted.Name, err)
		}
		// A stand-in counts whatever its version, but Helm gives an alias only to a chart that matches.
		if !chartutil.IsCompatibleRange(wanted.Version, sub.Metadata.Version) {
			wanted.Version = sub.Metadata.Version
		}
		loaded.AddDependency(sub)
	}
	// They come last, since a wide range takes the first chart of its name.
	loaded.AddDependency(absent...)
	return loaded, nil
}

func (p *packed) loadAlone() (*chart.Chart, error) {
	if p.Archive != nil {
		return loader.LoadArchive(bytes.NewReader(p.Archive))
	}
	files := make([]*archive.BufferedFile, len(p.Files))
	for i, f := range p.Files {
		text := bytes.TrimPrefix(f.Text, []byte("\ufeff"))
		// An empty file reaches the worker as nil, which Helm takes for no file.
		if text == nil {
			text = []byte{}
		}
		files[i] = &archive.BufferedFile{Name: f.Name, Data: text}
	}
	return loader.LoadFiles(files)
}

// absencesIn returns the numbers of the absences that are left once a chart's dependencies are processed.
func absencesIn(loaded *chart.Chart) []int {
	var numbers []int
	for _, sub := range loaded.Dependencies() {
		// A chart that was loaded has files, whatever it calls its version.
		if number, err := strconv.Atoi(strings.TrimPrefix(sub.Metadata.Version, absentVersion)); err == nil && len(sub.Raw) == 0 {
			numbers = append(numbers, number)
		}
		numbers = append(numbers, absencesIn(sub)...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
