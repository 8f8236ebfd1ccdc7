//! `inspect`, `equiv`, `convert`, `accepts` and `yield`.

use std::fs;

use serde_json::json;

use crate::support::{Folder, Ran, arboracle, run, run_with_input};

const ODD: &str =
    "Ops a:0 g:1 unused:2\nFinal States o\nTransitions\na -> e\ng(e) -> o\ng(o) -> e\ng(o) -> dead\n";

#[test]
fn inspect_counts_the_minimal_automaton() {
    let sizes = |ran: Ran| {
        let report = ran.json(0);
        ["dimension", "symbols", "states", "transitions"].map(|field| report[field].as_u64().unwrap())
    };
    assert_eq!(sizes(run_with_input(&mut arboracle("inspect - --json"), ODD)), [2, 3, 2, 3]);
    assert_eq!(sizes(run(&mut arboracle("inspect tomita-2 --json"))), [1, 2, 2, 2]);
    assert_eq!(sizes(Folder::with(&[("copy", ODD)]).run("inspect copy --json")), [2, 3, 2, 3]);
}

#[test]
fn files_are_utf8_or_marked_utf16() {
    let folder = Folder::with(&[]);
    let utf16: Vec<u8> = "\u{feff}ä -> F\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("wide.fta", &utf16);
    folder.write("unmarked.fta", &utf16[4..]);
    folder.write("latin.fta", b"a -> F\n\xe4 -> F");
    assert_eq!(folder.run("accepts wide.fta ä").text(0), "accepted\n");
    folder.run("inspect unmarked.fta").fails_with("not UTF-8");
    folder.run("inspect latin.fta").fails_with("latin.fta:2:1: not UTF-8");
    folder.run("inspect absent.fta").fails_with("absent.fta");
}

#[test]
fn equiv_compares_languages_over_any_alphabets() {
    let folder = Folder::with(&[
        ("odd", ODD),
        ("same.fta", "g(E) -> F; g(F) -> E; a -> E"),
        ("more.fta", "g(E) -> F; g(F) -> E; a -> E; b -> E"),
    ]);
    assert_eq!(folder.run("equiv odd same.fta").text(0), "equivalent\n");
    assert_eq!(folder.run("equiv odd more.fta").text(1), "not equivalent: only more.fta accepts\ng(b)\n");
    let empty_word = run_with_input(&mut arboracle("equiv tomita-1 - --json"), "ε -> P; P,1 -> F; F,1 -> F");
    let difference = json!({ "accepted_by": "a", "nodes": 0, "term": "ε", "equations": null });
    assert_eq!(empty_word.json(1), json!({ "equivalent": false, "counterexample": difference }));
    folder.run("equiv odd copy").fails_with("dimension");
    folder.run("equiv - -").fails_with("standard input");
}

#[test]
fn equiv_does_not_unfold_a_huge_counterexample() {
    let doubling: String = (0..80).map(|level| format!("f(Q{level},Q{level}) -> Q{}\n", level + 1)).collect();
    let folder =
        Folder::with(&[("huge", &format!("accepting: Q80\na -> Q0\n{doubling}")), ("none", "accepting:")]);
    assert!(folder.run("equiv huge none").text(1).ends_with("t80 = f(t79,t79)\n"));
}

#[test]
fn convert_keeps_the_language_and_spares_a_file_on_failure() {
    let folder = Folder::with(&[("odd", ODD), ("kept.timbuk", "precious"), ("broken.fta", "a ->")]);
    for (from, to) in [("odd", "a.fta"), ("odd", "a.timbuk"), ("www", "a.json"), ("tomita-3", "a.dot")] {
        folder.run(&format!("convert {from} {to}")).text(0);
        folder.run(&format!("equiv {from} {to}")).text(0);
    }
    assert!(folder.run("convert odd - --format dot").text(0).starts_with("digraph"));
    folder.run("convert copy kept.timbuk").fails_with("Timbuk holds neither");
    folder.run("convert broken.fta kept.timbuk").fails_with("broken.fta:1:5");
    folder.run("convert odd a.txt").fails_with("must end in");
    folder.run("convert odd absent/a.fta").fails_with("cannot write absent/a.fta");
    assert_eq!(folder.read("kept.timbuk"), "precious");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 7);
}

#[test]
fn accepts_judges_a_term() {
    assert_eq!(run(&mut arboracle("accepts copy f[g,a,f,a]")).text(0), "accepted\n");
    assert_eq!(run(&mut arboracle("accepts tomita-2 101 --json")).json(1), json!({ "accepted": false }));
    run(arboracle("accepts tomita-2").arg("")).text(0);
    let deep = format!("{}true{}", "not(".repeat(100_000), ")".repeat(100_000));
    run_with_input(&mut arboracle("accepts boolean-formulas -"), &deep).text(0);
    run(&mut arboracle("accepts boolean-formulas not(maybe)")).fails_with("column 5: unknown symbol `maybe`");
}

#[test]
fn accepts_scores_a_labelled_file() {
    let folder = Folder::with(&[
        ("right", "2 2\n1 0\n0 1 0\n"),
        ("mixed", "+ 1 1\n+ 1 2\n- 1\n- 0\n? 1 1 1\n? 1 0\n"),
    ]);
    assert!(folder.run("accepts tomita-1 --sample right").text(0).contains("2 of 2 (100.00%)"));
    let expected = json!({
        "labelled": 4, "correct": 2, "accuracy": 0.5, "false_positives": 1, "false_negatives": 1,
        "unknown_symbols": 1, "predictions": [true, false],
    });
    assert_eq!(folder.run("accepts tomita-1 --sample mixed --json").json(1), expected);
    folder.run("accepts tomita-1 mixed").fails_with("use --sample");
    folder.run("accepts copy --sample right").fails_with("dimension");
}

#[test]
fn yield_takes_a_term_down_or_lists_an_automaton() {
    let term = "f(3:g(a,f(a)(3:g(b,f(g^3,b)))))";
    assert_eq!(run(&mut arboracle(&format!("yield {term}"))).text(0), "a,b,a,b\n");
    let listed = run(&mut arboracle("yield f[g,a,f[g,b,f,g^3,b],a] --automaton copy --to 2"));
    assert_eq!(listed.text(0), "g(a,g(b,f(g^3(a),b)))\n");
    assert_eq!(run(&mut arboracle("yield --automaton copy -n 4")).text(0), "aa\nbb\naaaa\nabab\n");
    run(&mut arboracle("yield f(a) --to 3")).fails_with("no yield of dimension 3");
    run(&mut arboracle("yield f(3:s(f(a)(3:s(b,c))))")).fails_with("no foot");
}

#[test]
fn learned_automata_yield_what_their_targets_do() {
    let folder = Folder::with(&[]);
    for target in ["copy", "anbncndn", "www", "eight-counts"] {
        folder.run(&format!("learn {target} --out learned.fta")).text(0);
        let list = |file| folder.run(&format!("yield --automaton {file} -n 30 --json")).json(0);
        assert_eq!(list("learned.fta"), list(target));
        assert_eq!(list("learned.fta")["yields"].as_array().unwrap().len(), 30);
    }
}
