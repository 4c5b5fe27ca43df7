def choose(turn, kind="plain"):
    bid = turn.view.bids[-1] if turn.view.bids else None
    if kind == "dead" or (kind == "fragile" and bid and bid.quantity == 10):
        raise ValueError(kind)
    if kind == "provoker" and "bid 10 1" in turn.legal:
        return "bid 10 1"
    return turn.legal[0] if len(turn.view.bids) < 3 else "challenge"
