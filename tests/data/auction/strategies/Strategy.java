final class Strategy {
  static String choose(Turn turn) {
    int worth = turn.view().getLot().getTrueWorth();
    if (worth == 5) turn.note(turn.seconds() + " s");
    if (worth == 13) throw new AssertionError("unlucky");
    while (worth == 77 && !new java.io.File(Turn.PARAMS.get("gate").getAsString()).exists()) {}
    for (var action : turn.legal()) {
      if (action.getKind().equals("bid") && action.getArgs(0).getNumber() == worth) {
        return action.getLabel();
      }
    }
    return "pass " + turn.legal().get(0).getArgs(0).getWord();
  }
}
