package protocol

import (
	"strconv"

	"saidwho/internal/text/jsonv"
)

func TextBlock(text string) string { return `{"type":"text","text":` + Quote(text) + `}` }

func ToolText(req Message, text string, isError bool) Message {
	return ResultTo(req, `{"content":[`+TextBlock(text)+`],"isError":`+strconv.FormatBool(isError)+`}`)
}

// TaskID finds the id in a result that stands for a task, in either era.
func TaskID(result jsonv.Value) string {
	if task := result.Get("task"); task.Kind == jsonv.Object {
		result = task
	}
	return result.Get("taskId").Text
}

// InputKey names the one question of an input_required result that the gateway makes.
const InputKey = "saidwho"

func InputRequired(req Message, state, method, params string) Message {
	return ResultTo(req, `{"resultType":"input_required","requestState":`+Quote(state)+
		`,"inputRequests":{"`+InputKey+`":{"method":`+Quote(method)+`,"params":`+params+`}}}`)
}

func Acknowledgement(listen Message, granted string) Message {
	return Notification("notifications/subscriptions/acknowledged", `{"notifications":`+granted+`}`).
		With(listen.ID().Raw(listen.JSON), "params", "_meta", MetaSubscription)
}

func SubscriptionEnd(listen Message) Message {
	return ResultTo(listen, `{"_meta":{"`+MetaSubscription+`":`+listen.ID().Raw(listen.JSON)+`}}`)
}
