//! Grammars, drawings and samples through the commands.

use crate::support::{Folder, arboracle, run};

#[test]
fn a_learned_grammar_has_the_trees_of_its_target() {
    let folder = Folder::with(&[]);
    for (target, out, options) in
        [("english", "a.tag", ""), ("json", "b.y", ""), ("json", "c.y", "--labelled")]
    {
        folder.run(&format!("learn {target} --out {out} {options}")).text(0);
        assert_eq!(folder.run(&format!("equiv {target} {out} {options}")).text(0), "equivalent\n");
    }
    assert!(folder.read("a.tag").contains("\n(S NP! (VP (V loves) NP!))\n"));
    assert!(folder.read("c.y").contains("\nmember\n    : STRING ':' value\n"));
    folder.run("learn english --out d.y").fails_with("use .tag");
    folder.run("convert tomita-2 e.jff").fails_with("must end in .fta, .timbuk, .dot, .json, .y or .tag");
}

#[test]
fn a_sentence_is_parsed_and_its_tree_is_accepted() {
    let parse =
        |target: &str, sentence| run(arboracle(&format!("accepts {target} --json --string")).arg(sentence));
    let found = parse("english", "Mary often sleeps").json(0);
    assert_eq!(found["derived"], "(S (NP (N Mary)) (VP (Adv often) (VP (V sleeps))))");
    assert_eq!(run(arboracle("accepts english").arg(found["tree"].as_str().unwrap())).text(0), "accepted\n");
    assert_eq!(parse("english", "often Mary").json(1)["accepted"], false);
    parse("english", "Mary snores").fails_with("no word `snores`");
    for (target, sentence, status) in
        [("copy", "abbabb", 0), ("copy", "abba", 1), ("json", "[{}]", 0), ("tomita-2", "10", 0)]
    {
        parse(target, sentence).json(status);
    }
    parse("www", "aaa").fails_with("only in dimensions 2 and 3");
}

#[test]
fn convert_keeps_names_completes_and_draws() {
    let convert = |arguments: &str| run(&mut arboracle(&format!("convert {arguments}")));
    assert!(convert("boolean-formulas -").text(0).contains("not(True) -> False"));
    assert!(convert("tomita-2 - --format dot --complete").text(0).contains("dead -> dead[label=\"1\"]"));
    assert!(convert("tomita-2 - --draw --complete").text(0).contains("q2 -> q2 [label=\"0, 1\"]"));
    assert!(convert("english - --draw").text(0).contains("[label=\"VP*\"]"));
    convert("json - --format y --complete").fails_with("a grammar has no dead state");
    assert!(convert("json - --format timbuk").stderr.contains("libvata cannot take the symbol `:`"));
}

#[test]
fn options_and_warnings_reach_the_readers() {
    let folder = Folder::with(&[]);
    let drawing = "digraph { i [shape=point]; p [shape=doublecircle]; i -> p; p -> p [label=\"x,y\"] }";
    folder.write("a.dot", drawing);
    assert_eq!(folder.run("inspect a.dot --json").json(0)["symbols"], 2);
    assert_eq!(folder.run("learn a.dot --json --whole-labels").json(0)["transitions"], 1);
    folder.write("b.tag", "start: S\n(S x)\n(S NQ!)");
    let ran = folder.run("learn b.tag");
    assert!(
        ran.code == Some(0) && ran.stderr.contains("warning: b.tag:3:4: `NQ!` derives nothing"),
        "{ran:?}"
    );
}

#[test]
fn every_command_takes_a_file_before_a_bundled_target() {
    let folder = Folder::with(&[]);
    folder.write("copy", "x -> F");
    for command in ["inspect", "learn"] {
        assert_eq!(folder.run(&format!("{command} copy --json")).json(0)["states"], 1);
    }
}

#[test]
fn a_sample_that_cannot_teach_is_refused() {
    let folder = Folder::with(&[]);
    let learn = |rows: &str, options: &str| {
        folder.write("rows", rows);
        folder.run(&format!("learn --sample rows --json {options}"))
    };
    learn("+ x\n+ xx", "")
        .fails_with("only members, so nothing tells them from the rest: add non-members, or give a program");
    learn("- x", "").fails_with("give --use negative");
    assert_eq!(learn("+ x\n+ xx", "--use positive").json(0)["outcome"], "unverified");
    learn("+ x\n- xx", "--algorithm genmulti-table").fails_with("fills its table by membership queries");
    learn("+ 10\n+ 101", "tomita-2").fails_with("`1,0,1`");
    learn("+ xy\n- x y x", "").fails_with("--letters");
    assert_eq!(learn("+ xy\n- x y x", "--letters x,y").json(0)["outcome"], "unverified");
}
