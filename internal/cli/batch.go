package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) convertCommand() *cobra.Command {
	var options trowel.ConvertOptions
	cmd := &cobra.Command{
		Use:   "convert PATH... -o DIR",
		Short: "Convert every asset, at every depth, to files that open anywhere",
		Long: `Convert writes every picture, sound, movie, model and text in the paths to files that open anywhere,
and a manifest.json that lists every file met. A second run skips what is finished.
It also writes the cels and embedded files that it finds in unknown files and programs.

Without --to, each asset goes to the usual target of its kind. "trowel formats" lists the targets.`,
		Example:           "  trowel convert game.chd -o out\n  trowel convert game.iso/Movies -o out --to avi,wav",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			return a.batch(options.To, func(shared trowel.BatchOptions) (*trowel.Report, error) {
				options.BatchOptions = shared
				return trowel.Convert(ctx, nodes, a.output, options)
			})
		}),
	}
	a.batchFlags(cmd)
	cmd.Flags().StringSliceVar(&options.To, "to", nil, "write each asset to those of these `TARGETS` that fit it")
	cmd.Flags().BoolVar(&options.Editable, "editable", false,
		"write only the assets that \"trowel rebuild\" can write back, in the forms that it takes")
	cmd.Flags().BoolVar(&options.NoDig, "no-dig", false, "do not search unknown files and programs for cels and embedded files")
	cmd.RegisterFlagCompletionFunc("to", completeTarget)
	return cmd
}

func (a *app) extractCommand() *cobra.Command {
	var options trowel.ExtractOptions
	cmd := &cobra.Command{
		Use:               "extract PATH... -o DIR",
		Short:             "Write the members of a disc or an archive, as they are",
		Example:           "  trowel extract game.cue -o files\n  trowel extract -r game.7z -o files --include \"*.aiff\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			return a.batch(nil, func(shared trowel.BatchOptions) (*trowel.Report, error) {
				options.BatchOptions = shared
				return trowel.Extract(ctx, nodes, a.output, options)
			})
		}),
	}
	a.batchFlags(cmd)
	cmd.Flags().BoolVarP(&options.Recursive, "recursive", "r", false, "open the containers inside, too")
	cmd.Flags().StringVar(&options.Manifest, "manifest", "", "also write a manifest to this `FILE`")
	return cmd
}

func (a *app) batchFlags(cmd *cobra.Command) {
	a.outputFlags(cmd, "write into this `DIR`")
	cmd.Flags().BoolVar(&a.dedupe, "dedupe", false, "write one copy of each content, and record the others in the manifest")
	cmd.Flags().BoolVar(&a.byType, "by-type", false, "sort the outputs into the folders audio, images, video, models and data")
}

// batch runs a job under a progress bar, and reports on it.
func (a *app) batch(targets []string, job func(trowel.BatchOptions) (*trowel.Report, error)) error {
	a.resumes = true
	progress, finish := a.progressBar()
	counted := &summary{counts: make(map[trowel.Status]map[string]int)}
	var unprinted error
	each := func(asset trowel.Asset) {
		counted.add(asset)
		a.met[asset.Format] = true
		if asset.Status == trowel.StatusFound { // the format that digs has the same name
			a.met[string(asset.Status)] = true
		}
		if a.json && unprinted == nil {
			unprinted = a.printJSON(struct {
				trowel.Asset
				Error string `json:"error"`
			}{asset, errorText(asset.Err)})
		}
	}
	report, err := job(trowel.BatchOptions{Include: a.include, Exclude: a.exclude, Workers: a.workers, Force: a.force,
		Dedupe: a.dedupe, ByType: a.byType, Progress: progress, Each: each})
	finish()
	a.fail(unprinted)
	if err == nil {
		a.warnOfUnusedSettings(targets, false)
		if counted.written == 0 && len(report.Failed()) == 0 {
			a.warn(a.output, a.whyEmpty(counted, targets))
		}
	}
	if err == nil || len(counted.counts) > 0 {
		a.summarize(counted, report.Failed(), err)
	}
	return err
}

func (a *app) whyEmpty(counted *summary, targets []string) string {
	switch {
	case len(counted.counts[trowel.StatusIdentified]) > 0 && len(targets) > 0:
		return "no asset fits --to " + strings.Join(targets, ",") + "; `trowel formats` lists what each target takes"
	case len(counted.counts[trowel.StatusUnknown]) > 0:
		return "nothing could be converted; `trowel probe PATH` guesses what an unknown file holds"
	case len(counted.counts[trowel.StatusIdentified]) == 0 && len(a.include)+len(a.exclude) > 0:
		return "--include and --exclude leave no file"
	}
	return "there was nothing to write"
}
