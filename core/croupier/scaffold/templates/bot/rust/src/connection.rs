//! The gRPC connection to the host: token, TLS, batching and reconnection. You need not edit it.

use std::collections::HashMap;
use std::env::var;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::exit;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code::{Cancelled, DeadlineExceeded, Internal, Unavailable, Unknown};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use crate::proto::croupier::v1::answer::Decision;
use crate::proto::croupier::v1::croupier_service_client::CroupierServiceClient;
use crate::proto::croupier::v1::{self as pb, Answer, Hello, PlayRequest, Ruleset};
use crate::strategy::choose;
use crate::turn::{GAMES, JSON_VIEWS, Turn};

const BROKEN: [Code; 5] = [Unavailable, Unknown, Internal, Cancelled, DeadlineExceeded];
/// The exit code that asks `croupier connect` to start the bot again.
const RESTART: i32 = 75;

/// Plays until the host ends the stream. If the stream breaks, retries for up to a minute.
pub async fn run() -> Result<(), Box<dyn Error>> {
    let address = var("CROUPIER_ADDRESS")
        .map_err(|_| "Start this bot with `croupier play` or `croupier connect`.")?;
    let (endpoint, hello) = (endpoint(&address)?, hello()?);
    let mut lost_at = None;
    loop {
        let (began, mut strategy) = (Instant::now(), None);
        let ending = play(&endpoint, hello.clone(), &mut strategy).await;
        let received = strategy.is_some();
        if let Some(strategy) = strategy {
            await_strategy(strategy, ending.as_ref().err()).await;
        }
        let Err(status) = ending else {
            return Ok(());
        };
        if received || began.elapsed().as_secs() >= 30 {
            lost_at = None; // That stream worked, so the minute of retries restarts.
        }
        let lost_for = lost_at.get_or_insert_with(Instant::now).elapsed();
        let words = format!("The stream to {address} ended: {}", status.message());
        if !BROKEN.contains(&status.code()) || lost_for.as_secs() >= 60 {
            return Err(words.into());
        }
        eprintln!("{words}. Reconnecting.");
        sleep(lost_for.clamp(Duration::from_millis(250), Duration::from_secs(5))).await;
    }
}

/// Gives the strategy five seconds to return, once its stream has ended. A thread cannot be
/// killed, so if the strategy hangs, the process exits.
async fn await_strategy(strategy: JoinHandle<()>, error: Option<&Status>) {
    if timeout(Duration::from_secs(5), strategy).await.is_err() {
        let why = error.map_or("play is over", Status::message);
        eprintln!("The bot is still deciding: {why}");
        if error.is_some_and(|status| BROKEN.contains(&status.code())) {
            exit(RESTART);
        }
        eprintln!("Stopped the bot, because its strategy has hung.");
        exit(1);
    }
}

fn hello() -> Result<Hello, Box<dyn Error>> {
    let practice = var("CROUPIER_PRACTICE").map(|text| serde_json::from_str(&text));
    Ok(Hello {
        token: var("CROUPIER_TOKEN").unwrap_or_default(),
        games: GAMES.iter().map(|game| game.to_string()).collect(),
        json_views: JSON_VIEWS,
        turns_at_once: 4096,
        practice: practice.ok().transpose()?,
        ..Hello::default()
    })
}

fn endpoint(address: &str) -> Result<Endpoint, Box<dyn Error>> {
    if address.starts_with("unix:") {
        return Ok(Endpoint::from_shared(address.to_owned())?);
    }
    let mut endpoint = match var("CROUPIER_TLS").unwrap_or_default().as_str() {
        "" => Endpoint::from_shared(format!("http://{address}"))?,
        trust => Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls(trust)?)?,
    };
    // Send keepalive pings only to a remote host. A local host's exit closes the socket anyway,
    // and pings would drop the connection to one that is only paused.
    if !address.starts_with("127.") {
        endpoint = endpoint.http2_keep_alive_interval(Duration::from_secs(15));
    }
    Ok(endpoint.connect_timeout(Duration::from_secs(20)))
}

fn tls(trust: &str) -> Result<ClientTlsConfig, String> {
    if trust == "system" {
        return Ok(ClientTlsConfig::new().with_native_roots());
    }
    let pem = std::fs::read(trust).map_err(|error| format!("{trust}: {error}"))?;
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
}

/// Answers turns on one stream until it ends. Sets `strategy` to the task for the latest response.
async fn play(
    endpoint: &Endpoint,
    hello: Hello,
    strategy: &mut Option<JoinHandle<()>>,
) -> Result<(), Status> {
    let (requests, outgoing) = unbounded_channel();
    let _ = requests.send(PlayRequest {
        hello: Some(hello),
        answers: vec![],
    });
    let mut client = CroupierServiceClient::new(endpoint.connect_lazy());
    let mut responses = client.play(UnboundedReceiverStream::new(outgoing)).await?;
    let mut rulesets = Arc::new(HashMap::new());
    while let Some(response) = responses.get_mut().message().await? {
        for notice in response.notices {
            eprintln!("{notice}");
        }
        for ruleset in response.rulesets {
            Arc::make_mut(&mut rulesets).insert(ruleset.id, ruleset);
        }
        // The strategy has its own thread, so that finished answers are sent while it works.
        let (answers, decided) = unbounded_channel();
        let (rulesets, stream) = (rulesets.clone(), requests.clone());
        *strategy = Some(tokio::task::spawn_blocking(move || {
            for turn in response.turns.iter().take_while(|_| !stream.is_closed()) {
                let ruleset = &rulesets[&turn.ruleset];
                let _ = answers.send(answer(turn, ruleset, response.move_seconds));
            }
        }));
        tokio::spawn(deliver(decided, requests.clone(), response.move_seconds));
    }
    Ok(())
}

/// Sends answers in batches. To stay within the time limit, it stops waiting for more once a
/// quarter of the limit has passed since the last message.
async fn deliver(
    mut decided: UnboundedReceiver<Answer>,
    requests: UnboundedSender<PlayRequest>,
    limit: f64,
) {
    let patience = Duration::from_secs_f64(if limit > 0.0 { limit / 4.0 } else { 1.0 });
    let mut due = Instant::now() + patience;
    while let Some(first) = decided.recv().await {
        let mut request = PlayRequest::default();
        request.answers.push(first);
        while let Ok(Some(next)) = timeout_at(due, decided.recv()).await {
            request.answers.push(next);
        }
        let _ = requests.send(request); // If the stream has broken, the next read says why.
        due = Instant::now() + patience;
    }
}

/// Calls the strategy. A panic loses only that match, and the bot keeps running.
fn answer(turn: &pb::Turn, ruleset: &Ruleset, limit: f64) -> Answer {
    let mut read = None;
    let decide = || choose(read.insert(Turn::new(turn, ruleset, limit)));
    let decision = match catch_unwind(AssertUnwindSafe(decide)) {
        Ok(label) => Decision::Label(label),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let words = text.or(panic.downcast_ref::<&str>().copied());
            Decision::Error(format!("panic: {}", words.unwrap_or("no message")))
        }
    };
    Answer {
        id: turn.id,
        decision: Some(decision),
        note: read.map(|turn| turn.note).unwrap_or_default(),
    }
}
