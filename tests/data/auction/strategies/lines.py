import json
import os
import sys

gate = json.loads(os.environ["CROUPIER_PARAMS"]).get("gate")
print('{"games": ["auction"]}', flush=True)
for turn in map(json.loads, sys.stdin):
    worth = turn["view"]["lot"]["true_worth"]
    while worth == 77 and not os.path.exists(gate):
        pass
    label = f"bid {worth}" if f"bid {worth}" in turn["legal"] else "pass now"
    said = {"error": "unlucky"} if worth == 13 else {"label": label}
    if worth == 5:
        said["note"] = f"{turn['seconds']} s"
    print(json.dumps({"id": turn["id"], **said}), flush=True)
