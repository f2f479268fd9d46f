package policy

import (
	"cmp"
	"maps"
)

func (p *Policy) overlay(file *Policy) {
	p.Version, p.Extends = file.Version, file.Extends
	p.Defaults = Defaults{
		UnknownAction:      cmp.Or(file.Defaults.UnknownAction, p.Defaults.UnknownAction),
		PreserveProvenance: true,
		Mode:               cmp.Or(file.Defaults.Mode, p.Defaults.Mode),
		UserMessages:       cmp.Or(file.Defaults.UserMessages, p.Defaults.UserMessages),
		Context:            cmp.Or(file.Defaults.Context, p.Defaults.Context),
		OnConfirm:          cmp.Or(file.Defaults.OnConfirm, p.Defaults.OnConfirm),
	}
	for kind, patterns := range file.Known {
		p.Known[kind] = append(p.Known[kind], patterns...)
	}
	p.ReferenceSites = append(p.ReferenceSites, file.ReferenceSites...)
	p.Protected = append(p.Protected, file.Protected...)
	p.Credentials = append(p.Credentials, file.Credentials...)
	p.Screening.OnError = cmp.Or(file.Screening.OnError, p.Screening.OnError)
	p.Screening.Default = cmp.Or(file.Screening.Default, p.Screening.Default)
	p.Screening.Channels = overlaid(p.Screening.Channels, file.Screening.Channels)
	p.Servers = overlaid(p.Servers, file.Servers)
	p.Groups = overlaid(p.Groups, file.Groups)
	p.Shell = overlaid(p.Shell, file.Shell)
}

func overlaid[V any](below, above map[string]V) map[string]V {
	if below == nil {
		return above
	}
	maps.Copy(below, above)
	return below
}
