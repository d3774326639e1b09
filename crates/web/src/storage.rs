//! Documents in the browser's local storage, one key for each, so that two tabs seldom write the same one.

use gloo::storage::errors::StorageError;
use gloo::storage::{LocalStorage, Storage};
use lockstep_view::saved::Saved;
use serde::Serialize;
use serde::de::DeserializeOwned;

const DOCUMENTS: &str = "lockstep/doc/";

/// gloo throws where storage is blocked, so this is asked first.
fn raw() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok().flatten()
}

pub fn read<T: DeserializeOwned>(key: &str) -> Result<Option<T>, String> {
    match raw().map(|_| LocalStorage::get(key)) {
        None | Some(Err(StorageError::KeyNotFound(_))) => Ok(None),
        Some(found) => found.map(Some).map_err(|error| error.to_string()),
    }
}

pub fn write(key: &str, value: &impl Serialize) -> Result<(), &'static str> {
    raw().ok_or("This browser blocks storage")?;
    LocalStorage::set(key, value).map_err(|_| "This browser's storage is full")
}

pub fn remove(key: &str) {
    raw().map(|storage| storage.remove_item(key));
}

pub fn key_of(id: &str) -> String {
    format!("{DOCUMENTS}{id}")
}

pub fn fresh_id() -> String {
    format!("{:x}{:04x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 65536.0) as u32)
}

/// Ids with their documents, the latest first.
pub fn documents() -> Vec<(String, Saved)> {
    let Some(storage) = raw() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok().flatten());
    let mut all: Vec<(String, Saved)> = Vec::new();
    for (id, saved) in
        keys.filter_map(|key| Some((key.strip_prefix(DOCUMENTS)?.to_string(), read::<Saved>(&key).ok()??)))
    {
        all.insert(all.partition_point(|(_, known)| known.saved_at > saved.saved_at), (id, saved));
    }
    all
}
