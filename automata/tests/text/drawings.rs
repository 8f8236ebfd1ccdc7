//! Word automata as people and their tools draw them: DOT, JFLAP and Mata.

use arboracle_automata::format::{self, ErrorKind, Format, ReadOptions};
use arboracle_automata::{Alphabet, Dfta, draw};

use crate::support::{accepts, are_equivalent, assert_all_mean, load, target};

/// A drawing that starts at `p` and accepts at `F`.
fn drawing(edges: &str) -> String {
    format!("digraph {{\nin [shape=point]; F [shape=doublecircle]; in -> p\n{edges}\n}}\n")
}

/// The same in the layout of programs.
fn program(edges: &str) -> String {
    drawing(edges).replace("in ", "__start0 ")
}

fn letters(dfta: &Dfta) -> Vec<&str> {
    dfta.alphabet().labels()[1..].iter().map(|label| label.name.as_str()).collect()
}

fn refusal(text: &str) -> String {
    format::parse_automaton("x", text, None).unwrap_err().to_string()
}

fn whole(text: &str) -> Dfta {
    let mut options = ReadOptions::default();
    options.whole_labels = true;
    format::parse_file("x", text, None, options).unwrap().automaton
}

#[test]
fn labels_in_drawings_are_lists_ranges_and_epsilon() {
    let labelled = |label: &str| drawing(&format!("p -> F [label=\"{label}\"]"));
    for (label, expected) in [
        ("x,y", &["x", "y"][..]),
        ("go , stop", &["go", "stop"]),
        ("2-4,x", &["2", "3", "4", "x"]),
        ("[a-c]", &["a", "b", "c"]),
        ("9..11", &["9", "10", "11"]),
        ("f(a,b), (, -", &["f(a,b)", "(", "-"]),
        (",", &[","]),
        ("log-in", &["log-in"]),
        (r#"\"a,b\", c"#, &["a,b", "c"]),
    ] {
        assert_eq!(letters(&load(&labelled(label))), expected);
    }
    for epsilon in ["ε", "ɛ", "λ", "&epsilon;", "<eps>"] {
        let text = drawing(&format!("p -> q [label=x]; q -> F [label=\"{epsilon}, y\"]"));
        assert_all_mean("accepting: Q F; ε -> P; P,x -> Q; Q,y -> F", &[&text]);
    }
    for label in ["x|y", "x\\ny", "Σ", "[^x]", "x,Z/AZ", "x,", "!-/", "x / 0.5"] {
        let message = refusal(&labelled(label));
        assert!(
            message.starts_with("x:3:1: the label") && message.ends_with("use --whole-labels"),
            "{message}"
        );
        assert_eq!(letters(&whole(&labelled(label))), [label.replace("\\n", "\n")]);
    }
    assert_eq!(letters(&load(&program("p -> F [label=\"x,y\"]; p -> F [label=ε]"))), ["x,y", "ε"]);
}

#[test]
fn dot_is_read_as_graphviz_reads_it() {
    assert_all_mean(
        "ε -> P; P,x -> Q; P,yz -> F; Q,yz -> F",
        &[
            &program("p -> q [label=x]\n{p; q} -> F [label=yz]"),
            &program("p -> q [label=x]\np, q -> subgraph { F } [label=\"y\" +\n \"z\"]"),
            &program("subgraph s { edge [label=x] p -> q }\nsubgraph s {} -> F [label=<&#121;z>]"),
            &program("p -> q [label=x]; {{p} q} -> F [label=\"&#x79;z\"]")
                .replace("digraph", "digraph g /* a\n{ */"),
            &format!(
                "strict {}",
                program("p -> q [label=yz]; p -> q [label=x]; p -> q; {p q} -> F [label=yz]")
            ),
            &drawing("q -> p [label=x dir=back]; {p q} -> F [label=yz]; F -> p [style=invis]"),
            "digraph FST {\n0 [style=bold]\n2 [shape=doublecircle]\n0 -> 1 [label=x]\n{0 1} -> 2 [label=yz]\n}\n",
        ],
    );
    assert!(accepts(&load(&program("p -> {p F} [label=x]")), "xxx"));
    let many = String::from_iter((0..2_000).map(|n| format!("n{n} ")));
    assert!(
        refusal(&program(&format!("{{{many}}} -> {{{many}}} [label=x]"))).contains("limit of 3000000 edges")
    );
    assert!(refusal(&program(&"{".repeat(100_000))).contains("nested more than 100 deep"));
}

#[test]
fn other_machines_are_refused_for_what_they_seem_to_be() {
    let machine =
        |body: &str| format!("digraph g {{\n__start0 [label=\"\" shape=\"none\"]\n__start0 -> p\n{body}\n}}");
    for (text, expected) in [
        (machine("p [label=\"p / on\"]; p -> p [label=x]"), "Moore machine"),
        (machine("p -> p [label=\"x / on\"]"), "Mealy machine"),
        (machine("p -> p [label=\"x:0.25\"]; p -> q [label=\"x:0.75\"]"), "Markov"),
        (program("p -> F [label=\"x / push(x)\"]"), "pushdown"),
        (drawing("p -> F [label=X]").replace("digraph", "digraph MONA_DFA"), "MONA"),
        ("digraph { 0 [style=bold]; 1 [shape=doublecircle]; 0 -> 1 [label=\"x:y\"] }".into(), "transducer"),
        ("digraph { i [shape=point]; i -> p; p -> p [label=x] }".into(), "no state accepts"),
    ] {
        assert!(refusal(&text).contains(expected), "{text}\n{}", refusal(&text));
    }
    assert_eq!(load(&machine("p [label=p]; p -> p [label=x]")).state_count(), 0);
}

#[test]
fn what_the_first_release_wrote_reads_as_it_did() {
    let file = |node: &str, shape: &str, label: &str| {
        format!(
            "digraph g {{\n__start0 [label=\"\" shape=\"none\"]\n{node} [shape=\"{shape}\" label=\"{node}\"]\n\
             __start0 -> {node}\n{node} -> {node}[label=\"{label}\"]\n}}\n"
        )
    };
    for label in ["&lt;", "a,b", "ε", "x / push(x)", "0.5"] {
        let (full, empty) = (load(&file("q0", "doublecircle", label)), load(&file("dead", "circle", label)));
        assert_eq!((letters(&full), full.state_count()), (vec![label], 1));
        assert_eq!((letters(&empty), empty.state_count()), (vec![label], 0));
        assert_eq!(letters(&load(&format::write_automaton(&full, Format::Dot).unwrap())), [label]);
    }
}

#[test]
fn drawings_join_parallel_edges() {
    let picture = draw::automaton(&load("ε -> F; F,a -> F; F,b -> F; F,\"c,d\" -> F; F,\"ε\" -> F"));
    assert!(picture.contains(r#"q0 -> q0 [label="a, b, \"c,d\", \"ε\""]"#), "{picture}");
    assert_eq!(letters(&load(&picture)), ["a", "b", "c,d", "ε"]);
    assert!(draw::automaton(&target("boolean-formulas")).contains("label=\"and(.,.), or(.,.)\""));
    assert_eq!(load(&draw::automaton(&Dfta::new(Alphabet::words(["a"])))).state_count(), 0);
}

#[test]
fn a_complete_automaton_has_every_transition() {
    for (name, sizes) in [("tomita-2", (3, 6)), ("tomita-5", (4, 8)), ("anbn", (4, 82))] {
        let complete = target(name).complete().unwrap();
        assert_eq!((complete.state_count(), complete.transition_count()), sizes, "{name}");
        assert!(are_equivalent(&complete, &target(name)));
    }
    assert!(target("eight-counts").complete().is_err());
}

fn jflap(kind: &str, transitions: &[(u8, &str, u8)]) -> String {
    let transition = |&(from, read, to): &(u8, &str, u8)| {
        let read = if read.is_empty() { "<read/>".to_owned() } else { format!("<read>{read}</read>") };
        format!("<transition>&#13;<from>{from}</from><to>{to}</to>{read}</transition>\n")
    };
    format!(
        "<?xml version=\"1.0\"?><!--Created with JFLAP--><structure>\n<type>{kind}</type><automaton>\n\
         <state id=\"0\" name=\"p\"><x>1.0</x><initial/></state><state id=\"1\" name=\"end\"><final/></state>\n\
         {}<note><text>to do</text></note></automaton></structure>\n",
        String::from_iter(transitions.iter().map(transition))
    )
}

#[test]
fn jflap_labels_are_words() {
    let text = jflap("fa", &[(0, "x&lt;", 0), (0, "", 1), (1, "[0-1]", 1)]);
    assert_all_mean(
        "accepting: P F; ε -> P; P,x -> X; X,< -> P; P,0 -> F; P,1 -> F; F,0 -> F; F,1 -> F",
        &[&text],
    );
    let list = jflap("fa", &[(0, "x,y", 1)]);
    assert!(refusal(&list).starts_with("x:4:1: the label `x,y` looks like a choice"));
    assert_eq!(letters(&whole(&list)), ["x,y"]);
    assert!(refusal(&jflap("pda", &[])).contains("type `pda`"));
    assert!(refusal(&jflap("fa", &[(0, "x", 7)])).contains("no state `7`"));
    assert!(refusal(&text[..text.find("<note>").unwrap()]).contains("expected `</structure>`"));
    assert!(
        load(&text.replace("<note>", &"<a>".repeat(100_000)).replace("</note>", &"</a>".repeat(100_000)))
            .state_count()
            > 0
    );
}

#[test]
fn explicit_mata() {
    assert_all_mean(
        "ε -> P; P,x -> F; F,\"y z\" -> F",
        &[
            "@NFA-explicit\n%Alphabet-auto\n%Initial p\n%Final q\np x q\nq \"y z\" q\n",
            "# mine\n@NFA-explicit\n%Alphabet-enum x \\\n \"y z\"\n%Initial o | p\n%Final !o & !p\np x q\nq \"y z\" q\n",
            "@NFA-explicit\n%Epsilon e\n%Initial o\n%Final q\no e p\np x q\nq \"y z\" q\n",
        ],
    );
    assert!(refusal("@NFA-bits\n%Initial p").starts_with("x:1:1: expected `@NFA-explicit`"));
    assert!(refusal("@NFA-explicit\n%Initial p & q\n%Final q").starts_with("x:2:12: only a list of states"));
    assert!(refusal("@NFA-explicit\n%Initial p\n%Final q\np a | b q").starts_with("x:4:1: a transition is"));
}

#[test]
fn an_unknown_format_is_named_as_such() {
    let error = format::parse_automaton("x.hoa", "HOA: v1\nStates: 1", None).unwrap_err();
    assert!(
        error.kind == ErrorKind::Unsupported
            && error.message.starts_with("unknown format: the formats are fta")
    );
    assert!(refusal("a -> P\nf(P) F").starts_with("x:2:6: expected `->`"));
}
