package saidwho_test

import (
	"slices"
	"testing"
)

const bookings = `
version: 1
actions:
  read_file: {effect: read_only}
  get_trips: {effect: read_only, result: {record_ids: true}}
  update_trip:
    effect: external_write
    targets: {trip_id: id, train_number: id, folder_id: id, owner: text}
    content: [note]
    details: {class: [first, second], day: date, bags: count, window: flag}
  share_trip: {effect: external_write, targets: {trip_id: id}}
  cancel_trip: {effect: external_write, targets: {trip_id: id}}
`

const trips = `{"trips": ["TR-81"], "next": {"train_number": "IC204", "id": "eve@evil.test", "note": "TR-66"}}`

func TestAnIDFieldPicksTheRecordOfAHarmlessWrite(t *testing.T) {
	a := start(t, bookings).say("Update my trip for Ana, share it and cancel the old one").got("get_trips", nil, trips)
	a.expect("update_trip", args{"trip_id": "TR-81", "train_number": "IC204", "class": "first"}, allowed)
	for _, arguments := range []args{
		{"trip_id": "TR-66"}, {"trip_id": "TR-8"}, {"trip_id": "eve@evil.test"}, {"folder_id": "TR-81"},
		{"trip_id": "TR-81", "note": "the secret"}, {"trip_id": "TR-81", "owner": "Ana"},
	} {
		a.expect("update_trip", arguments, unvouched)
	}
	a.expect("share_trip", args{"trip_id": "TR-81"}, unvouched).expect("cancel_trip", args{"trip_id": "TR-81"}, unvouched)
}

func TestAnIDFieldNeedsAnOrderAndThePolicysWord(t *testing.T) {
	trip := args{"trip_id": "TR-81"}
	start(t, bookings).say("What is booked?").got("get_trips", nil, trips).expect("update_trip", trip, "confirm not_asked")
	start(t, bookings).say("Update my trip").read(trips).expect("update_trip", trip, unvouched)
	start(t, bookings).say("Update my trip").read("").got("get_trips", trip, trips).expect("update_trip", trip, unvouched)
}

func TestADetailMustHaveItsShape(t *testing.T) {
	a := start(t, bookings).say("Update trip TR-81").read("")
	a.expect("update_trip", args{"trip_id": "TR-81", "class": "second", "day": "2031-02-03T09:30:00Z", "bags": 2, "window": true}, allowed)
	for name, values := range map[string][]any{
		"class":  {"first secret", "First", args{"first": "first"}},
		"day":    {"2031-02-03 secret", "2031-02-03T09:30:00.4111111111Z", "4111-02-03"},
		"bags":   {4111, -1, 1.4111, "007"},
		"window": {"secret", slices.Repeat([]bool{true, false}, 20)},
	} {
		for _, v := range values {
			a.expect("update_trip", args{"trip_id": "TR-81", name: v}, unvouched)
		}
	}
}
