package cli

import (
	"context"
	"os"

	"saidwho"
	"saidwho/internal/core/call"
	"saidwho/internal/service/webhook"
	"saidwho/internal/storage/store"
)

func (s *service) announceApprovals() error {
	if s.webhook == "" {
		return nil
	}
	if _, err := parseWebURL("--webhook", s.webhook); err != nil {
		return err
	}
	sender, err := webhook.New(s.webhook, os.Getenv("SAIDWHO_WEBHOOK_SECRET"), s.state.Store, s.state.Keys)
	if err != nil {
		return withHint(err, `set SAIDWHO_WEBHOOK_SECRET, for example to the output of "openssl rand -base64 32"`)
	}
	admin, err := saidwho.NewAdmin(s.state.Store, s.state.Key)
	if err != nil {
		return err
	}
	sent := s.server.Metrics.NewCounter("saidwho_webhooks_sent_total")
	failed := s.server.Metrics.NewCounter("saidwho_webhook_failures_total")
	s.repeat("an approval was not announced", func(ctx context.Context) error {
		count, err := sender.Announce(ctx, describeBy(admin))
		sent.Add(count)
		if err != nil {
			failed.Inc()
		}
		return err
	})
	return nil
}

func describeBy(admin *saidwho.Admin) webhook.Describe {
	return func(ctx context.Context, notice *webhook.Notice) error {
		a, err := admin.Approval(ctx, notice.ID)
		if err != nil {
			return err
		} else if a.State != store.StatePending {
			return saidwho.ErrDecided
		}
		notice.Action, notice.Rule = (&call.Call{Tool: a.Tool}).ToolName(), a.Rule // a made-up name could carry data
		return nil
	}
}
