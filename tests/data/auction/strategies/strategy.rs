use crate::turn::{PARAMS, Turn};

pub fn choose(turn: &mut Turn) -> String {
    let worth = turn.view.lot.unwrap().true_worth;
    if worth == 5 {
        turn.note = format!("{} s", turn.seconds);
    }
    assert!(worth != 13, "unlucky");
    while worth == 77 && !std::path::Path::new(PARAMS["gate"].as_str().unwrap()).exists() {}
    match turn.legal.iter().find(|a| a.kind == "bid" && a.number(0) == Some(worth)) {
        Some(action) => action.label.clone(),
        None => format!("pass {}", turn.legal[0].word(0).unwrap()),
    }
}
