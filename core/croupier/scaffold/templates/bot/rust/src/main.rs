mod connection;
mod strategy;
mod turn;

#[allow(dead_code, clippy::all)]
mod proto {
    include!(concat!(env!("OUT_DIR"), "/proto.rs"));
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let Err(error) = connection::run().await {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
