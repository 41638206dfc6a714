//! A vector whose elements keep their indexes when a prefix is dropped.

use std::ops::{Index, IndexMut, Range};

/// Stores the elements at indexes `start()..end()`.
#[derive(Clone)]
pub(crate) struct OffsetVec<T> {
    start: usize,
    items: Vec<T>,
}

impl<T> Default for OffsetVec<T> {
    fn default() -> Self {
        Self { start: 0, items: Vec::new() }
    }
}

impl<T> OffsetVec<T> {
    /// Returns the index of the first stored element.
    pub(crate) fn start(&self) -> usize {
        self.start
    }

    /// Returns the index that `push` assigns next.
    pub(crate) fn end(&self) -> usize {
        self.start + self.items.len()
    }

    pub(crate) fn indexes(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub(crate) fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        self.items.get(index.checked_sub(self.start)?)
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.items.get_mut(index.checked_sub(self.start)?)
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// Returns the index of the first element for which `predicate` is false, by binary search.
    pub(crate) fn partition_point(&self, predicate: impl FnMut(&T) -> bool) -> usize {
        self.start + self.items.partition_point(predicate)
    }

    /// Drops the elements before `index`.
    pub(crate) fn drop_before(&mut self, index: usize) {
        self.items.drain(..index - self.start);
        self.start = index;
    }
}

impl<T> Index<usize> for OffsetVec<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.items[index - self.start]
    }
}

impl<T> IndexMut<usize> for OffsetVec<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.items[index - self.start]
    }
}

impl<T> Index<Range<usize>> for OffsetVec<T> {
    type Output = [T];

    fn index(&self, range: Range<usize>) -> &[T] {
        &self.items[range.start - self.start..range.end - self.start]
    }
}
