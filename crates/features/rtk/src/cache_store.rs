//! Persists the response cache in a file that concurrent Pi processes share.

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::future::{FutureExt, Shared};
use runtime::effects::{ReadFile, RemovePath, WriteFile};
use runtime::{EffectError, SessionContext, Task, paths};
use semver::Version;

use crate::cache::{Cache, CacheEntry};
use crate::response::RewriteResponse;

const MAX_FILE_BYTES: u32 = 4 << 20;

pub(crate) struct CacheStore {
    session: SessionContext,
    state: RefCell<CacheState>,
    /// The running background save.
    save_task: RefCell<Option<Shared<Task<()>>>>,
}

#[derive(Default)]
struct CacheState {
    /// The version that produced the entries. If it is `None`, the cache is not persisted.
    rtk_version: Option<Version>,
    cache: Cache,
    unsaved_entries: Vec<CacheEntry>,
}

impl CacheStore {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session, state: RefCell::default(), save_task: RefCell::default() }
    }

    /// Replaces the cache with the file's entries for `rtk_version`, and rebuilds the file if it is invalid.
    pub(crate) async fn load_entries(self: &Rc<Self>, rtk_version: Option<Version>) {
        let cache = match &rtk_version {
            Some(version) => self.read_file(version).await,
            None => Some(Cache::default()),
        };
        let is_invalid = cache.is_none();
        self.state.replace(CacheState { rtk_version, cache: cache.unwrap_or_default(), unsaved_entries: Vec::new() });
        if is_invalid {
            self.schedule_save();
        }
    }

    pub(crate) fn get(&self, command: &str, config_fingerprint: &str) -> Option<RewriteResponse> {
        self.state.borrow().cache.get(command, config_fingerprint)
    }

    /// Adds `entry`, and saves it in the background.
    pub(crate) fn insert(self: &Rc<Self>, entry: CacheEntry) {
        let mut state = self.state.borrow_mut();
        state.cache.insert(entry.clone());
        if state.rtk_version.is_some() {
            state.unsaved_entries.push(entry);
            self.schedule_save();
        }
    }

    pub(crate) async fn wait_for_save(&self) {
        let save_task = self.save_task.borrow().clone();
        if let Some(save_task) = save_task {
            save_task.await;
        }
    }

    fn schedule_save(self: &Rc<Self>) {
        let mut save_task = self.save_task.borrow_mut();
        if save_task.is_none() {
            let task = self.clone().save_until_clean().boxed_local().shared();
            self.session.spawn(task.clone().map(Ok));
            *save_task = Some(task);
        }
    }

    /// Saves repeatedly, because entries can be added during a save.
    async fn save_until_clean(self: Rc<Self>) {
        // Yielding lets the host start the command first.
        self.session.yield_to_host().await;
        loop {
            if let Err(error) = self.merge_into_file().await {
                self.state.borrow_mut().unsaved_entries.clear();
                // The message may name a random temporary file, which `warn_once` would not deduplicate.
                let cause = error.code.unwrap_or(error.message);
                self.session.warn_once(format!("rtk cache: {} cannot be written ({cause})", self.get_path()));
            }
            if self.state.borrow().unsaved_entries.is_empty() {
                self.save_task.take();
                return;
            }
        }
    }

    /// Adds the unsaved entries to the file's current contents, under a lock.
    async fn merge_into_file(&self) -> Result<(), EffectError> {
        let path = self.get_path();
        let _lock = self.session.lock_file(&path).await?;
        let Some(rtk_version) = self.state.borrow().rtk_version.clone() else { return Ok(()) };
        let stored_cache = self.read_file(&rtk_version).await;
        if stored_cache.is_none() {
            // Overwriting would preserve the file's mode, which may not be 0600.
            self.session.request(RemovePath { path: path.clone() }).await?;
        }
        let text = {
            let mut state = self.state.borrow_mut();
            if state.rtk_version.as_ref() != Some(&rtk_version) {
                return Ok(());
            }
            state.cache = stored_cache.unwrap_or_default();
            for entry in std::mem::take(&mut state.unsaved_entries) {
                state.cache.insert(entry);
            }
            state.cache.to_json(&rtk_version)
        };
        self.session.request(WriteFile { path, text }).await
    }

    /// Returns an empty cache if the file is missing, and `None` if it is corrupt or not for `rtk_version`.
    async fn read_file(&self, rtk_version: &Version) -> Option<Cache> {
        match self.session.request(ReadFile { path: self.get_path(), max_bytes: MAX_FILE_BYTES }).await.ok()? {
            Some(text) => Cache::from_json(&text, rtk_version),
            None => Some(Cache::default()),
        }
    }

    fn get_path(&self) -> String {
        let directory = paths::join(&self.session.info().agent_directory, "pi-optimizer");
        paths::join(&directory, "rtk-rewrites.json")
    }
}
