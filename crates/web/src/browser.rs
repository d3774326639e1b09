//! The clock, the address and local storage.

use gloo::utils::window;
use lockstep_page::{Browser, Trouble};

pub struct Window;

/// Not gloo's storage, which throws where storage is blocked.
fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok().flatten()
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

impl Browser for Window {
    fn now(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn random(&self) -> u16 {
        (js_sys::Math::random() * 65536.0) as u16
    }

    fn base_address(&self) -> String {
        window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
    }

    fn is_framed(&self) -> bool {
        window().top().ok().flatten().is_none_or(|top| top != window())
    }

    fn cores(&self) -> usize {
        window().navigator().hardware_concurrency() as usize
    }

    fn keys(&self) -> Vec<String> {
        let Some(storage) = storage() else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
    }

    fn read(&self, key: &str) -> Option<String> {
        storage()?.get_item(key).ok()?
    }

    fn holds(&self, key: &str, value: &str) -> bool {
        let found = storage().and_then(|storage| js_sys::Reflect::get(&storage, &key.into()).ok());
        found.is_some_and(|found| js_sys::Object::is(&found, &value.into()))
    }

    fn write(&self, key: &str, value: &str) -> Result<(), Trouble> {
        storage().ok_or(Trouble::Blocked)?.set_item(key, value).map_err(|_| Trouble::Full)
    }

    fn remove(&self, key: &str) {
        storage().map(|storage| storage.remove_item(key));
    }
}
