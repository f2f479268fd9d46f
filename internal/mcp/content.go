package mcp

import (
	"strconv"

	"saidwho/internal/text/jsonv"
)

func textBlock(text string) string { return `{"type":"text","text":` + quote(text) + `}` }

func toolText(req message, text string, isError bool) message {
	return resultTo(req, `{"content":[`+textBlock(text)+`],"isError":`+strconv.FormatBool(isError)+`}`)
}

// taskID finds the id in a result that stands for a task, in either era.
func taskID(result jsonv.Value) string {
	if task := result.Get("task"); task.Kind == jsonv.Object {
		result = task
	}
	return result.Get("taskId").Text
}

// inputKey names the one question of an input_required result that the gateway makes.
const inputKey = "saidwho"

func inputRequired(req message, state, method, params string) message {
	return resultTo(req, `{"resultType":"input_required","requestState":`+quote(state)+
		`,"inputRequests":{"`+inputKey+`":{"method":`+quote(method)+`,"params":`+params+`}}}`)
}

func acknowledgement(listen message, granted string) message {
	return notification("notifications/subscriptions/acknowledged", `{"notifications":`+granted+`}`).
		with(listen.id().Raw(listen.raw), "params", "_meta", metaSubscription)
}

func subscriptionEnd(listen message) message {
	return resultTo(listen, `{"_meta":{"`+metaSubscription+`":`+listen.id().Raw(listen.raw)+`}}`)
}
