//! Generates the typed groups from the rows of the schema.

use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;

/// Deserializes a `value` that its setting has already validated.
pub(crate) fn decode_value<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("the field type of a setting matches its SettingType")
}

/// Converts a validated number of milliseconds.
pub(crate) fn decode_duration(value: Value) -> Duration {
    Duration::from_millis(decode_value(value))
}

/// Defines a `Setting` static for each row, a struct for each group, `Groups` and `ALL`.
macro_rules! define_settings {
    (@optional) => { None };
    (@optional $value:literal) => { Some($value) };
    (@decode Duration) => { $crate::typed::decode_duration };
    (@decode $other:ident) => { $crate::typed::decode_value };
    ($($group:ident: $group_type:ident {
        $($field:ident: $field_type:ident $(<$item_type:ident>)? = $name:ident {
            key: $key:literal, type: $value_type:expr, default: $default:literal,
            $(short_name: $short_name:literal,)? $(env: $env:literal,)?
            label: $label:literal, description: $description:literal,
        })*
    })*) => {
        $($(
            #[doc = $description]
            pub static $name: Setting = Setting {
                group: stringify!($group),
                key: $key,
                value_type: $value_type,
                default: $default,
                label: $label,
                description: $description,
                short_name: define_settings!(@optional $($short_name)?),
                env: define_settings!(@optional $($env)?),
            };
        )*)*

        /// Every setting, in schema order.
        pub static ALL: &[&Setting] = &[$($(&$name,)*)*];

        $(
            #[doc = concat!("The values of the `", stringify!($group), "` group.")]
            #[derive(Clone, PartialEq)]
            pub struct $group_type {
                $(#[doc = $description] pub $field: $field_type $(<$item_type>)?,)*
            }
        )*

        /// The typed values of every group. It does not implement `Debug`, because it holds secrets.
        #[derive(Clone, PartialEq)]
        pub struct Groups {
            $(#[doc = concat!("The `", stringify!($group), "` group.")] pub $group: $group_type,)*
        }

        impl Groups {
            pub(crate) fn new(get_value: &dyn Fn(&'static Setting) -> serde_json::Value) -> Self {
                Self {
                    $($group: $group_type { $($field: define_settings!(@decode $field_type)(get_value(&$name)),)* },)*
                }
            }
        }
    };
}
pub(crate) use define_settings;
