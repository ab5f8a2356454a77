// Package manpage writes a command's help as a manual page.
package manpage

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Pages returns the roff source for the root and for each of its commands, by file name.
// The footers give the version and the date.
func Pages(root *cobra.Command, version string, date time.Time) map[string]string {
	pages := map[string]string{}
	for _, cmd := range append(commands(root), root) {
		var p page
		p.macro(`TH "%s" 1 %s "%s %s"`, escape(strings.ToUpper(name(cmd))), date.UTC().Format(time.DateOnly), root.Name(), escape(version))
		p.command(cmd)
		pages[name(cmd)+".1"] = p.String()
	}
	return pages
}

func name(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

func commands(parent *cobra.Command) (shown []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			shown = append(shown, cmd)
		}
	}
	return shown
}

// escape keeps roff from reading the text, or from turning what a user may copy into typographic marks.
var escape = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`).Replace

type page struct{ strings.Builder }

func (p *page) macro(format string, args ...any) { fmt.Fprintf(p, "."+format+"\n", args...) }

func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(escape(line) + "\n")
	}
}

func (p *page) command(cmd *cobra.Command) {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	// Neither hyphens nor stretched spaces belong inside a flag or a path.
	p.WriteString(".nh\n.ad l\n.SH NAME\n")
	p.text(name(cmd) + " - " + cmd.Short)

	p.macro("SH SYNOPSIS")
	p.macro("B %s", escape(cmd.CommandPath()))
	if cmd.HasAvailableSubCommands() {
		p.text("COMMAND")
	}
	if rest := strings.TrimSpace(strings.TrimPrefix(cmd.UseLine(), cmd.CommandPath())); rest != "" {
		p.text(rest)
	}

	long := cmd.Long
	if long == "" {
		long = cmd.Short + "."
	}
	about, status, _ := strings.Cut(long, "\n\nExit status: ")
	p.prose("DESCRIPTION", about)
	p.commands(cmd)
	p.macro("SH OPTIONS")
	cmd.LocalFlags().VisitAll(p.flag)
	cmd.InheritedFlags().VisitAll(p.flag)
	if status != "" {
		p.prose("EXIT STATUS", strings.ToUpper(status[:1])+status[1:])
	}
	p.prose("EXAMPLES", cmd.Example)
	if cmd.HasParent() {
		p.macro("SH SEE ALSO")
		p.macro("BR %s (1)", escape(name(cmd.Parent())))
	}
}

// prose fills a section's paragraphs, but for the indented ones, which are tables or commands.
func (p *page) prose(title, text string) {
	if text = strings.Trim(text, "\n"); text == "" {
		return
	}
	p.macro("SH %s", title)
	for i, paragraph := range strings.Split(text, "\n\n") {
		if i > 0 {
			p.macro("PP")
		}
		if strings.TrimLeft(paragraph, " \t") == paragraph {
			p.text(paragraph)
			continue
		}
		p.macro("EX")
		p.text(paragraph)
		p.macro("EE")
	}
}

func (p *page) commands(parent *cobra.Command) {
	for i, cmd := range commands(parent) {
		if i == 0 {
			p.macro("SH COMMANDS")
		}
		p.macro("TP")
		if parent.HasParent() {
			p.macro("B %s", escape(cmd.Name()))
		} else {
			p.macro("BR %s (1)", escape(name(cmd)))
		}
		p.text(cmd.Short)
	}
}

func (p *page) flag(f *pflag.Flag) {
	if f.Hidden {
		return
	}
	p.macro("TP")
	if f.Shorthand != "" {
		fmt.Fprintf(p, `\fB\-%s\fR, `, f.Shorthand)
	}
	fmt.Fprintf(p, `\fB\-\-%s\fR`, escape(f.Name))
	value, usage := pflag.UnquoteUsage(f)
	if value != "" {
		fmt.Fprintf(p, ` \fI%s\fR`, escape(value))
	}
	p.WriteString("\n")
	switch f.DefValue {
	case "", "0", "false", "[]":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	p.text(usage)
}
