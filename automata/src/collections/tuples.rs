//! Every way to choose one value from each of some lists.

/// Visits each tuple, the last position changing fastest, until `visit` fails.
pub(crate) fn for_each_tuple<'a, T, E>(
    lists: &[&'a [T]],
    mut visit: impl FnMut(&[&'a T]) -> Result<(), E>,
) -> Result<(), E> {
    let Some(mut tuple) = lists.iter().map(|list| list.first()).collect::<Option<Vec<&T>>>() else {
        return Ok(());
    };
    let mut picks = vec![0; lists.len()];
    loop {
        visit(&tuple)?;
        let Some(raised) = (0..lists.len()).rfind(|&at| picks[at] + 1 < lists[at].len()) else {
            return Ok(());
        };
        for at in raised..lists.len() {
            picks[at] = if at == raised { picks[at] + 1 } else { 0 };
            tuple[at] = &lists[at][picks[at]];
        }
    }
}
