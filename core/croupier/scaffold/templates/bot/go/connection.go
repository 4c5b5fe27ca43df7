// The gRPC connection to the host: token, TLS, batching and reconnection. You need not edit it.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	pb "bot/build/croupier/v1"
)

var broken = []codes.Code{codes.Unavailable, codes.Unknown, codes.Internal, codes.Canceled, codes.DeadlineExceeded}

// restart is the exit code that asks `croupier connect` to start the bot again.
const restart = 75

// main plays until the host ends the stream. If the stream breaks, it retries for up to a minute.
func main() {
	log.SetFlags(0)
	address := os.Getenv("CROUPIER_ADDRESS")
	if address == "" {
		log.Fatal("Start this bot with `croupier play` or `croupier connect`.")
	}
	check(json.Unmarshal([]byte(cmp.Or(os.Getenv("CROUPIER_PARAMS"), "{}")), &Params))
	var lostAt time.Time
	for {
		began := time.Now()
		received, err := play(address)
		if err == io.EOF {
			return
		}
		if lostAt.IsZero() || received || time.Since(began) >= 30*time.Second {
			lostAt = time.Now() // That stream worked, so the minute of retries restarts.
		}
		words := fmt.Sprintf("The stream to %s ended: %s", address, status.Convert(err).Message())
		if !slices.Contains(broken, status.Code(err)) || time.Since(lostAt) >= time.Minute {
			log.Fatal(words)
		}
		log.Printf("%s. Reconnecting.", words)
		time.Sleep(min(max(time.Since(lostAt), time.Second/4), 5*time.Second))
	}
}

func hello() *pb.Hello {
	hello := &pb.Hello{Token: os.Getenv("CROUPIER_TOKEN"), Games: games, JsonViews: jsonViews, TurnsAtOnce: 4096}
	if text := os.Getenv("CROUPIER_PRACTICE"); text != "" {
		hello.Practice = &pb.Practice{}
		check(protojson.Unmarshal([]byte(text), hello.Practice))
	}
	return hello
}

func dial(address string) *grpc.ClientConn {
	security, err := insecure.NewCredentials(), error(nil)
	if trust := os.Getenv("CROUPIER_TLS"); trust == "system" {
		security = credentials.NewTLS(nil)
	} else if trust != "" {
		security, err = credentials.NewClientTLSFromFile(trust, "")
		check(err)
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(security), grpc.WithNoProxy(), grpc.WithDisableServiceConfig()}
	// Send keepalive pings only to a remote host. A local host's exit closes the socket anyway,
	// and pings would drop the connection to one that is only paused.
	if !strings.HasPrefix(address, "unix:") && !strings.HasPrefix(address, "127.") {
		options = append(options, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 15 * time.Second}))
	}
	connection, err := grpc.NewClient(address, options...)
	check(err)
	return connection
}

// play answers turns on one stream until it ends. It returns whether the host sent anything,
// and io.EOF if the stream ended normally.
func play(address string) (received bool, err error) {
	connection := dial(address)
	defer connection.Close()
	stream, err := pb.NewCroupierServiceClient(connection).Play(context.Background())
	if err != nil {
		return false, err
	}
	var ended atomic.Bool
	var deciding sync.WaitGroup
	send := func(request *pb.PlayRequest) { _ = stream.Send(request) } // If it fails, the next read says why.
	send(&pb.PlayRequest{Hello: hello()})
	rulesets := map[uint32]*pb.Ruleset{}
	for ; ; received = true {
		response, err := stream.Recv()
		if err != nil {
			ended.Store(true)
			awaitStrategy(&deciding, err)
			return received, err
		}
		deciding.Wait()
		for _, notice := range response.Notices {
			log.Print(notice)
		}
		for _, ruleset := range response.Rulesets {
			rulesets[ruleset.Id] = ruleset
		}
		// The strategy has its own goroutine, so that finished answers are sent while it works.
		decided := make(chan *pb.Answer, len(response.Turns))
		go func() {
			defer close(decided)
			for _, turn := range response.Turns {
				if !ended.Load() {
					decided <- answer(turn, rulesets[turn.Ruleset], response.MoveSeconds)
				}
			}
		}()
		deciding.Go(func() { deliver(decided, send, response.MoveSeconds) })
	}
}

// awaitStrategy gives the strategy five seconds to return, once its stream has ended. A goroutine
// cannot be killed, so if the strategy hangs, the process exits.
func awaitStrategy(deciding *sync.WaitGroup, ending error) {
	watchdog := time.AfterFunc(5*time.Second, func() {
		log.Printf("The bot is still deciding: %s", status.Convert(ending).Message())
		if ending != io.EOF && slices.Contains(broken, status.Code(ending)) {
			os.Exit(restart)
		}
		log.Fatal("Stopped the bot, because its strategy has hung.")
	})
	deciding.Wait()
	watchdog.Stop()
}

// deliver sends answers in batches. To stay within the time limit, it stops waiting for more
// once a quarter of the limit has passed since the last message.
func deliver(decided <-chan *pb.Answer, send func(*pb.PlayRequest), limit float64) {
	patience := cmp.Or(time.Duration(limit/4*float64(time.Second)), time.Second)
	due := time.After(patience)
	for next := range decided {
		request := &pb.PlayRequest{}
		for next != nil {
			request.Answers = append(request.Answers, next)
			select {
			case next = <-decided:
			case <-due:
				next = nil
			}
		}
		send(request)
		due = time.After(patience)
	}
}

// answer calls the strategy. A panic loses only that match, and the bot keeps running.
func answer(turn *pb.Turn, ruleset *pb.Ruleset, seconds float64) (reply *pb.Answer) {
	reply = &pb.Answer{Id: turn.Id}
	defer func() {
		if cause := recover(); cause != nil {
			words := strings.ToValidUTF8(fmt.Sprint("panic: ", cause), "?")
			log.Printf("In match %d:\n%s\n%s", turn.Match, words, debug.Stack())
			reply.Decision = &pb.Answer_Error{Error: words}
		}
	}()
	label := strings.ToValidUTF8(choose(newTurn(turn, ruleset, seconds, reply)), "?")
	reply.Decision = &pb.Answer_Label{Label: label}
	return reply
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
