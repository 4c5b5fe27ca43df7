import static io.grpc.Status.Code.*;
import static java.util.concurrent.TimeUnit.*;

import com.google.protobuf.util.JsonFormat;
import croupier.v1.*;
import io.grpc.*;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.nio.NioEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.stub.BlockingClientCall;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.util.HashMap;
import java.util.Set;
import java.util.concurrent.*;

/** The gRPC connection to the host: token, TLS, batching and reconnection. You need not edit it. */
final class Connection {
  private static final Set<Status.Code> BROKEN =
      Set.of(UNAVAILABLE, UNKNOWN, INTERNAL, CANCELLED, DEADLINE_EXCEEDED);
  // The exit code that asks `croupier connect` to start the bot again.
  private static final int RESTART = 75;
  private static final String ADDRESS = variable("CROUPIER_ADDRESS");
  private static boolean received;

  /** Plays until the host ends the stream. If the stream breaks, retries for up to a minute. */
  public static void main(String[] args) throws Exception {
    if (ADDRESS.isEmpty()) fail("Start this bot with `croupier play` or `croupier connect`.");
    Long lostAt = null;
    while (true) {
      long began = now();
      received = false;
      try {
        play();
        System.exit(0);
      } catch (IOException error) {
        fail(error.getMessage());
      } catch (StatusException error) {
        if (lostAt == null || received || now() - began >= 30_000) {
          lostAt = now(); // That stream worked, so the minute of retries restarts.
        }
        var status = error.getStatus();
        var cause = status.getCause() == null ? "" : ": " + status.getCause().getMessage();
        var words = "The stream to " + ADDRESS + " ended: " + status.getDescription() + cause;
        if (!BROKEN.contains(status.getCode()) || now() - lostAt >= 60_000) fail(words);
        System.err.println(words + ". Reconnecting.");
        Thread.sleep(Math.min(Math.max(now() - lostAt, 250), 5000));
      }
    }
  }

  private static Hello hello() throws IOException {
    var hello = Hello.newBuilder().setToken(variable("CROUPIER_TOKEN")).setTurnsAtOnce(4096);
    var practice = variable("CROUPIER_PRACTICE");
    if (!practice.isEmpty()) JsonFormat.parser().merge(practice, hello.getPracticeBuilder());
    return hello.addAllGames(Turn.GAMES).setJsonViews(Turn.JSON_VIEWS).build();
  }

  private static ManagedChannel dial() throws IOException {
    if (ADDRESS.startsWith("unix:")) {
      var socket = UnixDomainSocketAddress.of(ADDRESS.replaceFirst("unix:(//)?", ""));
      return NettyChannelBuilder.forAddress(socket)
          .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
          .eventLoopGroup(new NioEventLoopGroup(1))
          .withOption(ChannelOption.SO_KEEPALIVE, null) // A Unix socket has no such option.
          .overrideAuthority("localhost")
          .usePlaintext()
          .build();
    }
    var trust = variable("CROUPIER_TLS");
    var security =
        switch (trust) {
          case "" -> InsecureChannelCredentials.create();
          case "system" -> TlsChannelCredentials.create();
          default -> TlsChannelCredentials.newBuilder().trustManager(new File(trust)).build();
        };
    var builder = NettyChannelBuilder.forTarget("dns:///" + ADDRESS, security);
    // Send keepalive pings only to a remote host. A local host's exit closes the socket anyway,
    // and pings would drop the connection to one that is only paused.
    if (!ADDRESS.startsWith("127.")) builder.keepAliveTime(15, SECONDS);
    return builder.proxyDetector(address -> null).build();
  }

  /** Answers turns on one stream until it ends. */
  private static void play() throws IOException, StatusException, InterruptedException {
    var channel = dial();
    // The strategy has its own thread, so that finished answers are sent while it works.
    var strategy = Executors.newSingleThreadExecutor();
    var sender = Executors.newSingleThreadExecutor();
    var ending = Status.OK.withDescription("play is over");
    try {
      var stream = CroupierServiceGrpc.newBlockingV2Stub(channel).play();
      stream.write(PlayRequest.newBuilder().setHello(hello()).build());
      var rulesets = new HashMap<Integer, Ruleset>();
      for (PlayResponse response; (response = stream.read()) != null; ) {
        received = true;
        response.getNoticesList().forEach(System.err::println);
        response.getRulesetsList().forEach(ruleset -> rulesets.put(ruleset.getId(), ruleset));
        var batch = response;
        var decided = new LinkedBlockingQueue<Answer>();
        for (var turn : response.getTurnsList()) {
          var ruleset = rulesets.get(turn.getRuleset());
          strategy.execute(() -> decided.add(answer(turn, ruleset, batch.getMoveSeconds())));
        }
        sender.submit(() -> deliver(batch, decided, stream));
      }
    } catch (StatusException error) {
      ending = error.getStatus();
      throw error;
    } finally {
      channel.shutdownNow();
      sender.shutdownNow();
      awaitStrategy(strategy, ending);
    }
  }

  /**
   * Sends answers in batches. To stay within the time limit, it stops waiting for more once a
   * quarter of the limit has passed since the last message. If a write fails, the read says why.
   */
  private static Void deliver(
      PlayResponse batch, BlockingQueue<Answer> decided, BlockingClientCall<PlayRequest, ?> stream)
      throws StatusException, InterruptedException {
    double patience = batch.getMoveSeconds() > 0 ? batch.getMoveSeconds() / 4 : 1;
    for (int left = batch.getTurnsCount(); left > 0; ) {
      long due = System.nanoTime() + (long) (patience * 1e9);
      var request = PlayRequest.newBuilder();
      for (var next = decided.take(); next != null; ) {
        request.addAnswers(next);
        next = --left > 0 ? decided.poll(due - System.nanoTime(), NANOSECONDS) : null;
      }
      stream.write(request.build());
    }
    return null;
  }

  /**
   * Gives the strategy five seconds to return, once its stream has ended. A thread cannot be
   * killed, so if the strategy hangs, the process exits.
   */
  private static void awaitStrategy(ExecutorService strategy, Status ending)
      throws InterruptedException {
    strategy.shutdownNow();
    if (strategy.awaitTermination(5, SECONDS)) return;
    System.err.println("The bot is still deciding: " + ending.getDescription());
    if (BROKEN.contains(ending.getCode())) System.exit(RESTART);
    fail("Stopped the bot, because its strategy has hung.");
  }

  /** Calls the strategy. An exception loses only that match, and the bot keeps running. */
  private static Answer answer(croupier.v1.Turn turn, Ruleset ruleset, double limit) {
    var answer = Answer.newBuilder().setId(turn.getId());
    try {
      var label = Strategy.choose(Turn.of(turn, ruleset, limit, answer));
      return answer.setLabel(String.valueOf(label)).build();
    } catch (Throwable error) {
      System.err.println("In match " + turn.getMatch() + ":");
      error.printStackTrace();
      return answer.setError(error.toString()).build();
    }
  }

  private static String variable(String name) {
    return System.getenv().getOrDefault(name, "");
  }

  private static long now() {
    return NANOSECONDS.toMillis(System.nanoTime());
  }

  private static void fail(String words) {
    System.err.println(words);
    System.exit(1);
  }
}
