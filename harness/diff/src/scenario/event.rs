//! What an event is, and its JSON form, which is both exact and readable.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// Something that happens to both sides, as plain data.
///
/// Events are saved and shrunk through their JSON form, so a float that may be infinite or a
/// NaN has to be an [`F32`](crate::F32).
pub trait Event: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<E: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Event for E {}

/// The JSON form of `event`, checked to load as the same event.
pub(crate) fn readable<E: Event>(event: &E) -> Result<Value> {
    // MessagePack holds a float's bits, so it tells the two zeros and a lost NaN apart.
    let bits = |event: &E| rmp_serde::to_vec(event).ok();
    let loads =
        |value: &Value| E::deserialize(value).is_ok_and(|loaded| bits(&loaded) == bits(event));
    let exact = serde_json::to_value(event)?;
    // Written directly, a 32-bit float gets its own shortest digits: 0.1, not 0.10000000149.
    let short = serde_json::from_str(&serde_json::to_string(event)?)?;
    if loads(&short) {
        Ok(short)
    } else if loads(&exact) {
        Ok(exact)
    } else {
        Err(Error::invalid(format!(
            "the event {exact} does not survive JSON; hold a float that may be infinite or a NaN \
             in an `F32`"
        )))
    }
}

/// The JSON form of `event` for a report, where a part that JSON cannot hold may be `null`.
pub(crate) fn shown<E: Event>(event: &E) -> Value {
    readable(event)
        .ok()
        .or_else(|| serde_json::to_value(event).ok())
        .unwrap_or_default()
}

/// The path of a field that was `given` but is not among those `kept` by loading it.
pub(crate) fn unknown_field(given: &Value, kept: &Value) -> Option<String> {
    match (given, kept) {
        (Value::Object(given), Value::Object(kept)) => {
            given.iter().find_map(|(key, value)| match kept.get(key) {
                Some(kept) => Some(format!(".{key}{}", unknown_field(value, kept)?)),
                None => (!value.is_null()).then(|| format!(".{key}")),
            })
        }
        (Value::Array(given), Value::Array(kept)) => {
            let mut items = given.iter().zip(kept).enumerate();
            items.find_map(|(at, (given, kept))| {
                Some(format!("[{at}]{}", unknown_field(given, kept)?))
            })
        }
        _ => None,
    }
}
