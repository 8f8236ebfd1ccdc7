//! Samples and the sources that a target allows.

use arboracle_automata::{Dfta, Reference, Sample, format, samples};
use arboracle_proto::Reason;
use arboracle_proto::v1::{SampleKind, Source};
use arboracle_server::Offer;

use crate::support::{Run, SECRET, Teacher, WRONG, automaton, offer, refusal};

fn lines(target: &Dfta, sample: &Sample) -> Vec<(String, bool)> {
    let line =
        |&(tree, member)| (format::write_term(target.alphabet(), &sample.forest, tree).unwrap(), member);
    sample.examples.iter().map(line).collect()
}

/// Up to `most` trees, in pages of a size.
async fn fetch(run: &Run, kind: SampleKind, page: u64, most: usize) -> Sample {
    let (target, mut sample) = (automaton(SECRET), Sample::default());
    loop {
        let reply = run.sample(kind, sample.examples.len() as u64, page).await.unwrap();
        let last = reply.last;
        reply.append_to(&mut sample, target.alphabet()).unwrap();
        if last || sample.examples.len() >= most {
            return sample;
        }
    }
}

#[tokio::test]
async fn pages_add_up_to_the_whole_sample_and_each_tree_is_charged_once() {
    let target = automaton(SECRET);
    let reference = Reference::new(target.clone());
    for teacher in Teacher::both(offer("t", SECRET)).await {
        for (kind, whole) in [
            (SampleKind::Representative, samples::representative(&reference)),
            (SampleKind::Separative, samples::separative(&reference)),
            (SampleKind::Characteristic, samples::characteristic(&reference)),
            (SampleKind::Random, samples::random(&reference, 7, 0..40, samples::Labels::Both)),
        ] {
            let (run, whole) = (teacher.anonymous().start("t").await, lines(&target, &whole.unwrap()));
            for _ in 0..2 {
                assert_eq!(lines(&target, &fetch(&run, kind, 2, 40).await), whole, "{kind:?}");
                assert_eq!(run.counts().await.cost, whole.len() as u64);
            }
        }
    }
}

#[tokio::test]
async fn a_page_ends_where_the_budget_does() {
    for teacher in Teacher::both(Offer { budget: Some(7), ..offer("t", SECRET) }).await {
        let run = teacher.anonymous().start("t").await;
        let pages =
            futures::future::join_all([5, 6].map(|limit| run.sample(SampleKind::Random, 0, limit))).await;
        assert_eq!(pages.iter().map(|page| page.as_ref().unwrap().roots.len()).sum::<usize>(), 7);
        assert_eq!(
            run.sample(SampleKind::Random, 0, 6).await.unwrap().roots,
            pages[1].as_ref().unwrap().roots
        );
        assert_eq!(refusal(run.sample(SampleKind::Random, 7, 1).await), Reason::BudgetSpent);
    }
}

#[tokio::test]
async fn the_size_of_a_sample_cannot_be_probed_for_free() {
    let teacher = Teacher::embedded(offer("t", SECRET)).await;
    let run = teacher.anonymous().start("t").await;
    for offset in [1, 1000, u64::MAX] {
        assert_eq!(refusal(run.sample(SampleKind::Characteristic, offset, 1).await), Reason::Malformed);
    }
}

#[tokio::test]
async fn only_the_allowed_sources_answer() {
    for (source, label, allowed) in [
        (Source::Positive, true, SampleKind::Representative),
        (Source::Negative, false, SampleKind::Separative),
    ] {
        let teacher = Teacher::embedded(Offer { sources: vec![source], ..offer("t", SECRET) }).await;
        let run = teacher.anonymous().start("t").await;
        assert_eq!(refusal(run.member(&["a"]).await), Reason::SourceForbidden);
        assert_eq!(refusal(run.equivalent(WRONG).await), Reason::SourceForbidden);
        for kind in [
            SampleKind::Representative,
            SampleKind::Separative,
            SampleKind::Characteristic,
            SampleKind::Random,
        ] {
            if kind == allowed || kind == SampleKind::Random {
                let sample = fetch(&run, kind, 10, 20).await;
                assert!(
                    !sample.examples.is_empty() && sample.examples.iter().all(|example| example.1 == label)
                );
            } else {
                assert_eq!(refusal(run.sample(kind, 0, 0).await), Reason::SourceForbidden);
            }
        }
        assert!(run.finish(SECRET).await.unwrap());
    }
}

#[tokio::test]
async fn trees_of_one_sample_buy_no_offset_in_another() {
    for teacher in Teacher::both(offer("t", SECRET)).await {
        let run = teacher.anonymous().start("t").await;
        run.sample(SampleKind::Random, 0, 60).await.unwrap();
        run.sample(SampleKind::Characteristic, 0, 2).await.unwrap();
        assert_eq!(refusal(run.sample(SampleKind::Representative, 1, 1).await), Reason::Malformed);
        assert_eq!(refusal(run.sample(SampleKind::Characteristic, 3, 1).await), Reason::Malformed);
        run.sample(SampleKind::Characteristic, 2, 1).await.unwrap();
    }
}
