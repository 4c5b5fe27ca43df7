package main

import (
	"fmt"
	"os"
)

func choose(turn Turn) string {
	worth := turn.View.Lot.TrueWorth
	if worth == 5 {
		turn.Note(fmt.Sprint(turn.Seconds, " s"))
	}
	if worth == 13 {
		panic("unlucky")
	}
	for worth == 77 {
		if _, err := os.Stat(Params["gate"].(string)); err == nil {
			break
		}
	}
	for _, action := range turn.Legal {
		if action.Kind == "bid" && action.Args[0].GetNumber() == worth {
			return action.Label
		}
	}
	return "pass " + turn.Legal[0].Args[0].GetWord()
}
