//! Documents in the browser's local storage, one key for each, so that two tabs seldom write the same one.

use js_sys::JSON;
use lockstep_view::saved::Saved;
use serde::Serialize;
use serde::de::DeserializeOwned;

const DOCUMENTS: &str = "lockstep/doc/";

/// Not gloo's storage, which throws where storage is blocked, and brings a second JSON parser.
fn raw() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok().flatten()
}

pub fn read<T: DeserializeOwned>(key: &str) -> Result<Option<T>, &'static str> {
    let parse = |stored: String| JSON::parse(&stored).ok().and_then(|value| serde_wasm_bindgen::from_value(value).ok());
    let stored = raw().and_then(|storage| storage.get_item(key).ok()?);
    stored.map(|stored| parse(stored).ok_or("what this browser has stored for it is damaged")).transpose()
}

pub fn write(key: &str, value: &impl Serialize) -> Result<(), &'static str> {
    let json = serde_wasm_bindgen::to_value(value).ok().and_then(|value| JSON::stringify(&value).ok());
    let storage = raw().ok_or("This browser blocks storage")?;
    json.and_then(|json| storage.set_item(key, &String::from(json)).ok()).ok_or("This browser's storage is full")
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
