//! Joins the ranges of a dispatch that overlap where it writes, so that its pass binds them as ranges of one buffer.
//!
//! Ranges whose overlap does not change stay apart. Each then keeps its own type, and the module can run untouched.

use std::ops::Range;

use lanescope_layer::journal::{Contents, Resource, Span, View};

use super::data::Data;

/// One of a dispatch's resources, with its contents before the dispatch, and after it if those are known.
#[derive(Clone)]
pub struct Seen<'j> {
    pub view: View,
    pub name: Option<String>,
    pub address: Option<u64>,
    pub before: Data<'j>,
    pub after: Option<Data<'j>>,
}

impl<'j> Seen<'j> {
    /// `output` is `None` if the dispatch never ended, and holds `None` if it could not write the resource.
    pub fn new(resource: &Resource, output: Option<&Option<Contents>>, stored: &'j [u8]) -> Self {
        let Resource { view, name, address, contents } = resource.clone();
        let after = output.map(|output| Data::new(output.as_ref().unwrap_or(&contents), stored));
        Self { view, name, address, before: Data::new(&contents, stored), after }
    }

    pub fn span(&self) -> Option<Span> {
        if let View::Buffer { span, .. } = self.view { Some(span) } else { None }
    }

    pub fn has_changed(&self) -> bool {
        self.after.as_ref() != Some(&self.before)
    }

    fn changes_overlap_with(&self, other: &Self) -> bool {
        let Some(span) = self.span() else { return false };
        let Some(overlap) = other.span().and_then(|other| span.overlap(other)) else { return false };
        let range = within(overlap, span);
        self.after.as_ref().is_none_or(|after| after.read(range.clone()) != self.before.read(range))
    }
}

/// Where one span lies in another.
pub fn within(part: Span, whole: Span) -> Range<usize> {
    (part.start - whole.start) as usize..(part.end() - whole.start) as usize
}

/// The sets of `candidates`, which are indices into `seen`, that must be one buffer each.
pub fn groups(seen: &[Seen], candidates: &[usize]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for &new in candidates {
        let is_joined =
            |&old: &usize| seen[new].changes_overlap_with(&seen[old]) || seen[old].changes_overlap_with(&seen[new]);
        let mut joined: Vec<usize> = groups.extract_if(.., |group| group.iter().any(is_joined)).flatten().collect();
        joined.push(new);
        groups.push(joined);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// The resource that covers all of a group.
pub fn union<'j>(seen: &[Seen<'j>], group: &[usize]) -> Option<Seen<'j>> {
    let mut members: Vec<&Seen> = group.iter().map(|&index| &seen[index]).collect();
    let spans = || members.iter().filter_map(|member| member.span());
    let start = spans().map(|span| span.start).min()?;
    let end = spans().map(Span::end).max()?;
    let first = *members.iter().min_by_key(|member| member.span().map(|span| span.start))?;
    let View::Buffer { buffer, span: Span { memory, .. } } = first.view else { return None };
    let span = Span { memory, start, bytes: end - start };

    let mut before = vec![0; span.bytes as usize];
    let mut after = before.clone();
    // A uniform buffer is not read again after the dispatch, so it gives way to the others.
    members.sort_by_key(|member| member.has_changed());
    for member in &members {
        let range = within(member.span()?, span);
        before[range.clone()].copy_from_slice(&member.before.to_vec());
        after[range].copy_from_slice(&member.after.as_ref().unwrap_or(&member.before).to_vec());
    }
    let address = members.iter().find_map(|member| member.address?.checked_sub(member.span()?.start - start));
    let after = first.after.as_ref().map(|_| Data::of_bytes(&after));
    Some(Seen {
        view: View::Buffer { buffer, span },
        name: first.name.clone(),
        address,
        before: Data::of_bytes(&before),
        after,
    })
}
