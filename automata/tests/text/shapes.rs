//! Shapes and the alphabets made of them.

use std::collections::BTreeSet;

use arboracle_automata::{Alphabet, AlphabetError, Forest, Label, Shape, format};

/// The texts that one more node makes of these, well formed or not.
fn grown(texts: &BTreeSet<String>) -> impl Iterator<Item = String> {
    texts.iter().flat_map(|text| {
        let additions =
            (1..=text.len()).flat_map(|at| [",.", "(.)", "(3: .)", "(4: .)"].map(|new| (at, new)));
        additions.map(|(at, new)| format!("{}{new}{}", &text[..at], &text[at..]))
    })
}

#[test]
fn shapes_are_as_many_as_the_catalan_and_schroeder_numbers_say() {
    let expected = [(1, [1; 7]), (2, [1, 1, 2, 5, 14, 42, 132]), (3, [1, 1, 2, 6, 22, 90, 394])];
    for (dimension, counts) in expected {
        let mut texts = BTreeSet::from([".".to_owned()]);
        for (nodes, count) in (1..).zip(counts) {
            let shapes: BTreeSet<Shape> = texts.iter().map(|text| text.parse().unwrap()).collect();
            assert_eq!((texts.len(), shapes.len()), (count, count), "dimension {dimension}, {nodes} nodes");
            assert!(shapes.iter().all(|shape| shape.rank() == nodes));
            let parsed = grown(&texts).filter_map(|text| text.parse::<Shape>().ok());
            texts = parsed.filter(|shape| shape.fits(dimension + 1)).map(|shape| shape.to_string()).collect();
        }
    }
}

#[test]
fn children_come_in_level_order() {
    let mut forest = Forest::new();
    let term = "f(4: r(3: p(q(u)(3: y(z)),s(v))(3: x)))";
    let (alphabet, tree) = format::parse_lone_term(term, &mut forest).unwrap();
    let name = |&child: &_| alphabet.label(forest.symbol(child)).name.as_str();
    assert_eq!(forest.children(tree).iter().map(name).collect::<String>(), "rpqsuvxyz");
    assert_eq!(format::write_term(&alphabet, &forest, tree).unwrap(), term);
}

#[test]
fn ill_formed_shapes_are_refused() {
    for text in [
        ".(.),.",
        ".(3: .,.)",
        ".(.(3: .))",
        ".(.)(.)",
        ".(1: .)",
        ".(99: .)",
        "a",
        ".^2",
        ".(.",
        ".[.]",
        ",",
    ] {
        assert!(text.parse::<Shape>().is_err(), "{text}");
    }
    assert_eq!("".parse(), Ok(Shape::row(0)));
    assert_eq!(" . , . ".parse(), Ok(Shape::row(2)));
}

#[test]
fn labels_from_others_are_checked() {
    let label = |marks: &[u8], shape: &str| Label {
        name: "f".into(),
        marks: marks.into(),
        shape: shape.parse().unwrap(),
    };
    let fault = |dimension, labels: &[Label]| Alphabet::from_labels(dimension, labels.to_vec()).err();
    assert_eq!(fault(3, &[label(&[2, 3], ""), label(&[], "."), label(&[], ".(.)")]), None);
    assert_eq!(fault(1, &[Label::ranked("", 0), label(&[], ".")]), None);
    assert_eq!(fault(0, &[]), Some(AlphabetError::Dimension(0)));
    assert_eq!(fault(258, &[]), Some(AlphabetError::Dimension(258)));
    assert_eq!(fault(1, &[label(&[], ".")]), Some(AlphabetError::Letter));
    assert_eq!(fault(1, &[Label::ranked("", 0), label(&[], "")]), Some(AlphabetError::Letter));
    assert!(matches!(fault(3, &[label(&[], ".,.")]), Some(AlphabetError::Shape { .. })));
    assert!(matches!(fault(2, &[label(&[3], "")]), Some(AlphabetError::Marks { .. })));
    assert!(matches!(fault(3, &[label(&[3, 3], "")]), Some(AlphabetError::Marks { .. })));
    assert!(matches!(fault(2, &[label(&[], ""), label(&[], "")]), Some(AlphabetError::Repeated { .. })));
    assert!(matches!(fault(2, &[Label::ranked("f", 1001)]), Some(AlphabetError::Rank { rank: 1001, .. })));
}
