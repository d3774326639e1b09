//! What `update` must have answered at once. All else that it wants of the browser is an effect.

pub trait Browser {
    /// Milliseconds since 1970.
    fn now(&self) -> u64;
    fn random(&self) -> u16;
    /// The page's address without its fragment.
    fn base_address(&self) -> String;
    fn keys(&self) -> Vec<String>;
    fn read(&self, key: &str) -> Option<String>;
    /// Whether a key has this value. A browser can tell that sooner than it can hand over a long one.
    fn holds(&self, key: &str, value: &str) -> bool {
        self.read(key).is_some_and(|found| found == value)
    }
    fn write(&self, key: &str, value: &str) -> Result<(), Trouble>;
    fn remove(&self, key: &str);
    /// Whether the page lies within another.
    fn is_framed(&self) -> bool;
    fn cores(&self) -> usize {
        1
    }
    /// How many workers can run at once, with a core left for the page to answer on.
    fn cores_for_workers(&self) -> usize {
        self.cores().saturating_sub(1).max(1)
    }
}

/// Why nothing can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Blocked,
    Full,
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Blocked => "This browser blocks storage",
            Self::Full => "This browser's storage is full",
        })
    }
}
