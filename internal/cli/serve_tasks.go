package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"saidwho"
	"saidwho/internal/call"
	"saidwho/internal/policy"
	"saidwho/internal/store"
	"saidwho/internal/textfile"
	"saidwho/internal/webhook"
	"saidwho/internal/yamlfile"
)

const taskInterval = 500 * time.Millisecond

// repeat runs work at intervals while the service runs, and logs each new failure once.
func (s *service) repeat(failure string, work func(context.Context) error) {
	s.tasks = append(s.tasks, func(ctx context.Context) {
		for reported := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(taskInterval):
			}
			if err := work(ctx); err == nil {
				reported = ""
			} else if err.Error() != reported && ctx.Err() == nil {
				reported = err.Error()
				s.server.Log.Error(failure, "error", err)
			}
		}
	})
}

// reloadPolicy takes a changed policy once it reads the same twice, since half of a file that is
// being written can be a valid and looser policy.
func (s *service) reloadPolicy() {
	var previous, settled string // the digest last read; the files as they are while that policy is in force
	failing := s.server.Metrics.NewGauge("saidwho_policy_reload_failing", nil)
	s.repeat("the policy did not load; the old one stays", func(context.Context) error {
		before := contentsOf(s.guard.Policy().Files())
		if before == settled {
			return nil
		}
		settled = ""
		p, err := policy.Open(s.policyRef)
		if err != nil {
			failing.Set(1)
			previous = ""
			return err
		}
		if inForce := p.Digest() == s.guard.Policy().Digest(); inForce && before == contentsOf(p.Files()) {
			settled = before
		} else if !inForce && p.Digest() == previous {
			s.guard.SetPolicy(p)
			s.server.Log.Info("policy reloaded", "policy", previous)
		}
		failing.Set(0)
		previous = p.Digest()
		return nil
	})
}

// contentsOf tells a change at far less cost than parsing a policy with its packs.
func contentsOf(files []string) (all string) {
	for _, file := range files {
		data, err := textfile.ReadFile(file, yamlfile.MaxBytes)
		all += fmt.Sprintf("%d %v %s", len(data), err, data)
	}
	return all
}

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
	sent, failed := s.server.Metrics.NewCounter("saidwho_webhooks_sent_total"), s.server.Metrics.NewCounter("saidwho_webhook_failures_total")
	s.repeat("an approval was not announced, and will be tried again", func(ctx context.Context) error {
		count, err := sender.Announce(ctx, func(ctx context.Context, notice *webhook.Notice) error {
			a, err := admin.Approval(ctx, notice.ID)
			notice.Action, notice.Rule = (&call.Call{Tool: a.Tool}).ToolName(), a.Rule // a made-up name could carry data
			if err == nil && a.State != store.StatePending {
				return saidwho.ErrDecided
			}
			return err
		})
		if sent.Add(count); err != nil {
			failed.Inc()
		}
		return err
	})
	return err
}
