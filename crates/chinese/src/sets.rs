//! Character sets that distinguish Traditional Chinese from Simplified Chinese, Japanese and Korean.

include!(concat!(env!("OUT_DIR"), "/sets.rs"));

/// A bit set over the Basic Multilingual Plane.
pub struct CharacterSet {
    pub(crate) blocks: [u64; 1024],
}

impl CharacterSet {
    /// Returns whether `character` is a member.
    #[inline]
    pub fn contains(&self, character: char) -> bool {
        let code_point = character as usize;
        self.blocks.get(code_point / 64).is_some_and(|block| (block >> (code_point % 64)) & 1 == 1)
    }

    /// Returns whether any character of `text` is a member.
    pub fn intersects(&self, text: &str) -> bool {
        // Every member has three UTF-8 bytes: the first two select the block, and the third selects the bit.
        let mut rest = text.as_bytes();
        loop {
            rest = match rest {
                [first @ 0xe0..=0xef, second, third, after @ ..] => {
                    let block = self.blocks[(usize::from(first & 0x0f) << 6) | usize::from(second & 0x3f)];
                    if (block >> (third & 0x3f)) & 1 == 1 {
                        return true;
                    }
                    after
                }
                [_, after @ ..] => after,
                [] => return false,
            };
        }
    }
}
