//! One language, written the way each tool writes it.

use arboracle_automata::Dfta;
use arboracle_automata::format::{self, Format};

use crate::support::{accepts, are_equivalent, assert_all_mean, load};

fn symbols(dfta: &Dfta) -> Vec<String> {
    dfta.alphabet().symbols().map(|symbol| format::write_symbol(dfta.alphabet(), symbol)).collect()
}

#[test]
fn fta() {
    assert_all_mean(
        "a -> P; f(P,P) -> F",
        &[
            "# pairs\nDimension: 2\nsymbols: b, a f(.,.)\naccepting: Größe\n\na() → 0 # a leaf\nf(0,\n  0)->Größe;\n",
            "a -> P; a -> Q\nf[P,Q] -> \"the end\"\naccepting: \"the end\"\n",
        ],
    );
    assert_all_mean(
        "dimension: 1; ε -> P; P,a -> F; F,b -> F",
        &["-> P\nP a -> F\nF b -> F\n", "P, a -> Q\nQ, b -> Q\nε->P\naccepting: Q\n"],
    );
    assert_eq!(load("g^3 -> F").alphabet().dimension(), 3);
    assert_eq!(symbols(&load("symbols: z f(.) a; a -> F")), ["z", "f(.)", "a"]);
}

#[test]
fn timbuk() {
    assert_all_mean(
        "a -> P; f(P,P) -> F; f(F,P) -> F",
        &[
            "Ops a:0 f:2\n\nAutomaton A\nStates p:0 q:0\nFinal States q\nTransitions\na -> p\nf(p, p) -> q\nf(q,p) -> q\n",
            "Ops\nAutomaton x\nStates\nFinal States q9223372036854775808\nTransitions\na()->p\n\
             f(p,p)->q9223372036854775808\nf(q9223372036854775808,p)->q9223372036854775808\na()->p\n",
            "\nFinal States q .\n\nTransitions .\na -> p.\nf(p,p) -> q.\nf(q,p) -> q .\n",
            "% made by hand\nOps\na: 0\nf:0\na:0\n(* States *)\nAutomaton A\nStates\np\nfinal\nFinal States\nfinal\n\
             Transitions\na -> p % leaf\nf(p,\n p) ->\n final\nf(final,p) -> final\n",
            "Ops a:0 f:2\nVars x y\nTRS R\nf(x,y) ->\n f(y,x)\nAutomaton A States p q r Final States q Transitions\n\
             a -> p\np -> r\nq -> r\nf(r,p) -> q\nPatterns\nf(x,x)\nEquations E\nRules\n[f(x,y)] => [x=p]\n",
            "Final States\nset\nVars\nTransitions\na -> p\nf(p,p) -> set\nf(set,p) -> Vars\nf(Vars,p) -> Vars\n",
            "FINAL STATES [q_1|q_2]\ntransitions\na -> a\nf(a,a) -> [q_1|q_2]\nf([q_1|q_2],a) -> [q_1|q_2]\n",
        ],
    );
}

#[test]
fn timbuk_symbols_are_names_with_ranks_in_the_order_met() {
    let dfta = load(
        "Ops [1, (*]:0 f:1\nFinal States 0\nTransitions\nf(1,1) -> 0\n[1, (*] -> 1\nx:y(1) -> 0\n.(0,0) -> 0",
    );
    assert_eq!(symbols(&dfta), ["[1, (*]", "f(.)", "f(.,.)", "\"x:y\"(.)", "\".\"(.,.)"]);
    assert!(accepts(&dfta, "f([1, (*],[1, (*])"));
    assert_eq!(load("Final States q\nTransitions\nx -> q\na(q) -> q").alphabet().dimension(), 2);
}

/// The sizes of a Timbuk file's minimal automaton, or its error.
fn timbuk_sizes(header: &str, rules: &str) -> Result<(usize, usize), String> {
    let dfta = format::parse_automaton("x", &format!("{header}\nTransitions\n{rules}\n"), None);
    dfta.map(|dfta| (dfta.state_count(), dfta.transition_count())).map_err(|error| error.to_string())
}

#[test]
fn timbuk_constants_may_have_the_names_of_states() {
    let dump = "Ops \nAutomaton anonymous\nStates \nFinal States 0 ";
    assert_eq!(timbuk_sizes(dump, "0 -> 1\n1 -> 0\ns(0) -> 1\ns(1) -> 0"), Ok((2, 4)));
    assert_eq!(timbuk_sizes(dump, "nil -> 0\n0 -> 1\ns(1) -> 0"), Ok((2, 3)));
    assert_eq!(timbuk_sizes("Final States 0", "0 -> 1\ns(1) -> 0"), Ok((2, 2)));
    assert_eq!(timbuk_sizes("States 0 1\nFinal States 1", "nil -> 0\n0 -> 1"), Ok((1, 1)));
    assert!(
        timbuk_sizes("Final States 1", "nil -> 0\n0 -> 1")
            .unwrap_err()
            .starts_with("x:4:1: `0` may be a constant or a state")
    );
}

#[test]
fn timbuk_names_are_those_that_libvata_reads() {
    let names = |text: &str| symbols(&load(text));
    assert_eq!(
        names("Ops x:0 %:1 a%b:1\nFinal States q\nTransitions\nx -> q\n%(q) -> q\na%b(q) -> q"),
        ["x", "%(.)", "a%b(.)"]
    );
    assert_eq!(names("Ops x s\nFinal States q\nTransitions\nx -> q\ns(q,q) -> q"), ["x", "s(.,.)"]);
    assert_eq!(
        names("Ops [:0 ]:0 ,:0\nFinal States q\nTransitions\n[ -> q\n] -> q\n, -> q"),
        ["\"[\"", "\"]\"", "\",\""]
    );
    assert_eq!(timbuk_sizes("Final States %1", "x -> %0\ns(%0) -> %1"), Ok((2, 2)));
    assert_eq!(timbuk_sizes("Ops x:0 s:1\nFinal States q", "x -> q%leaf\n%s(q) -> q\nx -> q"), Ok((1, 1)));
    assert!(
        timbuk_sizes("Final States q", "x -> q\n%s(q) -> q")
            .unwrap_err()
            .starts_with("x:4:1: this may be a comment or a rule")
    );
    assert_eq!(timbuk_sizes("States p p.\nFinal States p.", "x -> p\ns(p) -> p."), Ok((2, 2)));
    assert_eq!(timbuk_sizes("Final States p", "x -> p.\ns(p.) -> p"), Ok((2, 2)));
    assert_eq!(timbuk_sizes("States p\nFinal States p.", "x -> p\ns(p) -> p."), Ok((1, 2)));
    assert!(
        timbuk_sizes("Final States p.", "x -> p\ns(p) -> p.")
            .unwrap_err()
            .starts_with("x:1:14: `p.` may be a state")
    );
}

#[test]
fn timbuk_is_written_for_libvata_or_with_a_caveat() {
    let plain = load("set -> P; States(P) -> P; %(P) -> F");
    let text = format::write_automaton(&plain, Format::Timbuk).unwrap();
    assert!(text.starts_with("Ops set:0 States:1 %:1\n") && are_equivalent(&load(&text), &plain), "{text}");
    assert_eq!(format::caveat(plain.alphabet(), Format::Timbuk), None);
    for name in ["xs:int", "a b", "f(x)"] {
        let caveat = format::caveat(load(&format!("\"{name}\" -> F")).alphabet(), Format::Timbuk);
        assert!(caveat.unwrap().starts_with(&format!("libvata cannot take the symbol `{name}`")));
    }
}

#[test]
fn state_names_survive_where_a_format_can_spell_them() {
    let text = "accepting: Even; ε -> Even; Even,a -> \"not even\"; \"not even\",a -> q1; q1,a -> Even";
    let file = format::parse_file("x", text, None, Default::default()).unwrap();
    let names = |format| {
        let written = format::write_with_names(&file.automaton, &file.state_names, format).unwrap();
        let back = format::parse_file("x", &written, None, Default::default()).unwrap();
        Vec::from_iter(back.state_names.into_iter().flatten())
    };
    assert_eq!(names(Format::Fta), ["Even", "not even", "q1"]);
    assert_eq!([names(Format::Dot), names(Format::Timbuk)], [["Even", "q1_2", "q1"]; 2]);
    let joined = format::parse_file("x", "a -> P; a -> Q; f(P,Q) -> F", None, Default::default()).unwrap();
    assert_eq!(joined.state_names, [Some("P_Q".into()), Some("F".into())]);
}

#[test]
fn dot() {
    assert_all_mean(
        "ε -> P; P,0 -> F; F,go -> P",
        &[
            // AALpy, older and newer.
            "digraph my-model {\ns0 [label=s0, shape=doublecircle];\ns1 [label=\"s1\"];\ns1 -> s0  [label=0];\n\
             s0 -> s1 [label=\"go\"];\n__start0 [label=\"\", shape=none];\n__start0 -> s1  [label=\"\"];\n}\n",
            // AutomataLib.
            "digraph g {\n\tpad=\"5\";\n\tnode [shape=\"circle\"];\n\ts0 [label=<<b>x</b>>];\n\
             \ts1 [shape=\"doublecircle\" label=\"x\"];\n\ts0 -> s1 [label=<0>];\n\ts1 -> s0 [label=\"go\"];\n\n\
             __start0 [label=\"\" shape=\"none\" width=\"0\" height=\"0\"];\n__start0 -> s0;\n\n}\n",
            // The Automata Wiki, with numbers for names.
            "digraph g {\n__start0 [label=\"\" shape=\"none\"]\n7 [shape=\"circle\" label=\"7\"]\n\
             8 [shape=\"doublecircle\" label=\"8\"]\n__start0 -> 7\n7 -> 8[label=\"0\"]\n8->\"7\"[label=\"go\"]\n}\n",
            // By hand.
            "// a loop\nstrict digraph {\nrankdir=LR; init [shape=point]\n{ node [shape=doublecircle] ü }\n\
             /* start */ init -> p\nedge [label=go]\np:e -> ü [label=0; color=red]\nü -> p\n}\n",
        ],
    );
}

#[test]
fn a_non_deterministic_dot_file_is_determinised() {
    let text = "digraph { __start0 -> a; __start1 -> b; c [shape=doublecircle]
        a -> a [label=x]; a -> c [label=x]; b -> c [label=y] }";
    assert!(are_equivalent(&load(text), &load("accepting: X Y; ε -> P; P,x -> X; X,x -> X; P,y -> Y")));
}

#[test]
fn the_extension_goes_before_the_content() {
    assert_eq!(
        ["a.FTA", "a.gv", "a.txt"].map(Format::from_path),
        [Some(Format::Fta), Some(Format::Dot), None]
    );
    let text = "digraph -> F # {";
    assert!(format::parse_automaton("a.fta", text, None).is_ok());
    assert!(format::parse_automaton("a.dot", text, None).is_err());
}

#[test]
fn a_file_may_hold_200_000_rules() {
    let rules: String = (0..200_000).map(|n| format!("g(q{n}) -> q{}\n", n + 1)).collect();
    for header in ["accepting: q200000", "Final States q200000\nTransitions"] {
        let dfta = load(&format!("{header}\na -> q0\n{rules}"));
        assert_eq!((dfta.state_count(), dfta.transition_count()), (200_001, 200_001));
    }
}

#[test]
fn the_first_comment_describes_a_file() {
    assert_eq!(format::description("\u{feff}\n#  Pairs \r\n# more\na -> F"), Some("Pairs"));
    assert_eq!(format::description("a -> F # late"), None);
}
