//! The lines of the bill.

use std::ops::{AddAssign, Index, IndexMut, SubAssign};
use strum::{EnumCount, VariantArray};

/// What tokens are spent on.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub(crate) enum CostCategory {
    System,
    Prompts,
    Responses,
    Reasoning,
    Edits,
    OtherCalls,
    FileReads,
    CommandOutput,
    OtherResults,
    Summaries,
    /// Images, and tokens that the provider counted but the transcript does not explain.
    Unattributed,
    Extensions,
    Expand,
    CacheMisses,
}

impl CostCategory {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::System => "System prompt, tools",
            Self::Prompts => "Your prompts",
            Self::Responses => "Replies",
            Self::Reasoning => "Reasoning",
            Self::Edits => "Edits and writes",
            Self::OtherCalls => "Other tool calls",
            Self::FileReads => "File reads",
            Self::CommandOutput => "Command output",
            Self::OtherResults => "Other tool results",
            Self::Summaries => "Summaries",
            Self::Unattributed => "Images and the rest",
            Self::Extensions => "Extensions",
            Self::Expand => "Expand",
            Self::CacheMisses => "Cache misses",
        }
    }
}

/// A token count or a cost for each [`CostCategory`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PerCategory([f64; CostCategory::COUNT]);

impl PerCategory {
    pub(crate) fn from_fn(get_value: impl Fn(CostCategory) -> f64) -> Self {
        Self(std::array::from_fn(|index| get_value(CostCategory::VARIANTS[index])))
    }

    pub(crate) fn from_single(category: CostCategory, value: f64) -> Self {
        let mut values = Self::default();
        values[category] = value;
        values
    }

    pub(crate) fn sum(&self) -> f64 {
        self.0.iter().sum()
    }

    /// Returns the sum without the system prompt, whose size is taken from recorded usage instead.
    pub(crate) fn sum_messages(&self) -> f64 {
        self.sum() - self[CostCategory::System]
    }

    pub(crate) fn scale_by(&self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }

    pub(crate) fn find_largest(&self) -> CostCategory {
        let categories = CostCategory::VARIANTS.iter().copied();
        categories.max_by(|&left, &right| self[left].total_cmp(&self[right])).unwrap_or(CostCategory::Unattributed)
    }
}

impl Index<CostCategory> for PerCategory {
    type Output = f64;

    fn index(&self, category: CostCategory) -> &f64 {
        &self.0[category as usize]
    }
}

impl IndexMut<CostCategory> for PerCategory {
    fn index_mut(&mut self, category: CostCategory) -> &mut f64 {
        &mut self.0[category as usize]
    }
}

impl AddAssign for PerCategory {
    fn add_assign(&mut self, other: Self) {
        *self = Self::from_fn(|category| self[category] + other[category]);
    }
}

impl SubAssign for PerCategory {
    fn sub_assign(&mut self, other: Self) {
        *self = Self::from_fn(|category| self[category] - other[category]);
    }
}
