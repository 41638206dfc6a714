//! The types that cross the boundary to the extension, and the macro that declares a feature's part of them.

use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::rc::Rc;
use ts_rs::TS;

/// The error of any feature. The runtime displays it as a warning notice.
pub type BoxError = Box<dyn std::error::Error>;

/// The result of a call from the runtime into a feature.
pub type FeatureResult<T = ()> = Result<T, BoxError>;

/// A boxed future on the session's single-threaded executor.
pub type Task<T> = LocalBoxFuture<'static, T>;

/// An input from the host. Hook calls and effects have separate id sequences.
pub enum HostEvent {
    /// Starts a hook, which ends with a [`HostMessage::HookResponse`] of the same `id`.
    HookCall {
        /// Identifies the call.
        id: u32,
        /// The name of the hook.
        hook: String,
        /// The payload.
        input: Value,
    },
    /// Drops the task of a running hook, which cancels its effects.
    HookCancel {
        /// The id of the [`HostEvent::HookCall`].
        id: u32,
    },
    /// Completes a [`HostMessage::EffectRequest`].
    EffectResult {
        /// The id of the request.
        id: u32,
        /// The handler's return value or exception.
        result: Result<Value, EffectError>,
    },
}

/// An output to the host, which processes them in order.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum HostMessage {
    /// Asks the host to perform an effect.
    EffectRequest {
        /// The id for the [`HostEvent::EffectResult`], or `None` if no task awaits it.
        id: Option<u32>,
        /// The name of the effect.
        name: &'static str,
        /// The payload.
        input: Value,
    },
    /// Reports that no task awaits an effect any longer.
    EffectCancel {
        /// The id of the request.
        id: u32,
    },
    /// Ends a hook.
    HookResponse {
        /// The id of the call.
        id: u32,
        /// The return value, or null if the hook failed or was canceled.
        output: Value,
    },
}

/// The failure of an effect.
#[derive(Clone, Debug, PartialEq, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct EffectError {
    /// Node's error code, such as `ENOSPC`, if there is one.
    pub code: Option<String>,
    /// A description for the user.
    pub message: String,
}

impl EffectError {
    /// Creates an error without a code.
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: None, message: message.into() }
    }

    /// Creates an error with Node's error `code`.
    pub fn with_code(code: &str, message: impl Into<String>) -> Self {
        Self { code: Some(code.into()), message: message.into() }
    }
}

/// A mismatch between the extension and the module.
#[derive(Debug, thiserror::Error)]
pub enum ProtocolError {
    /// The payload of a hook or the response to an effect has the wrong shape.
    #[error("invalid payload for `{name}`: {source}")]
    InvalidPayload {
        /// The name of the hook or effect.
        name: &'static str,
        /// The deserialization error.
        source: serde_json::Error,
    },
    /// No feature declares a hook of this name.
    #[error("unknown hook `{0}`; restart Pi")]
    UnknownHook(String),
}

/// A request that the extension performs. [`protocol!`](crate::protocol!) implements it.
pub trait Effect: Serialize {
    /// The name of the handler in TypeScript.
    const NAME: &'static str;
    /// The handler's return value.
    type Response: DeserializeOwned;
}

/// A group of Pi event handlers that is registered only on demand. [`protocol!`](crate::protocol!) implements it.
pub trait Subscription: Copy {
    /// Returns the name that the extension passes to `client.subscribe`.
    fn name(self) -> &'static str;
}

/// The hooks and effects of one feature. [`protocol!`](crate::protocol!) implements it.
pub trait Protocol {
    /// Returns the feature's name, which is also its namespace in TypeScript.
    fn name(&self) -> &'static str;

    /// Returns the names of the declared hooks.
    fn hook_names(&self) -> &'static [&'static str];

    /// Returns the names of the declared effects.
    fn effect_names(&self) -> &'static [&'static str];

    /// Starts `hook`, which must be one of [`Protocol::hook_names`].
    fn call_hook(self: Rc<Self>, hook: &str, input: Value) -> Task<FeatureResult<Value>>;
}

/// Serializes a payload.
pub fn encode_payload(payload: impl Serialize) -> Value {
    serde_json::to_value(payload).expect("payload types have only string keys")
}

/// Deserializes the `payload` of the hook or effect `name`.
pub fn decode_payload<T: DeserializeOwned>(name: &'static str, payload: Value) -> Result<T, ProtocolError> {
    serde_json::from_value(payload).map_err(|source| ProtocolError::InvalidPayload { name, source })
}

#[doc(hidden)]
pub type RawPayload = Value;

/// Declares a feature's hooks, effects and subscriptions.
///
/// Each hook is a method `async fn(self: Rc<Self>, Input) -> Result<Output, impl Into<BoxError>>`; `&self` also works.
/// The `subscriptions` section is optional, and defines an enum for [`SessionContext::set_subscription`].
///
/// ```text
/// runtime::protocol! {
///     feature TodoFeature as "todo";
///     hooks { "todo.toolEnd": ToolEnd => () = handle_tool_end; }
///     effects { RenderTodoWidget => (); }
///     subscriptions TodoSubscription { Events = "todo.events"; }
/// }
/// ```
///
/// [`SessionContext::set_subscription`]: crate::SessionContext::set_subscription
#[macro_export]
macro_rules! protocol {
    (
        feature $feature:ident as $name:literal;
        hooks { $($hook:literal: $input:ty => $output:ty = $method:ident;)* }
        effects { $($effect:ident => $response:ty;)* }
        $(subscriptions $subscription:ident { $($variant:ident = $subscription_name:literal;)* })?
    ) => {
        $(impl $crate::Effect for $effect {
            const NAME: &'static str = stringify!($effect);
            type Response = $response;
        })*

        $(
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub(crate) enum $subscription { $($variant,)* }

            impl $crate::Subscription for $subscription {
                fn name(self) -> &'static str {
                    match self { $(Self::$variant => $subscription_name,)* }
                }
            }
        )?

        impl $crate::Protocol for $feature {
            fn name(&self) -> &'static str {
                $name
            }

            fn hook_names(&self) -> &'static [&'static str] {
                &[$($hook),*]
            }

            fn effect_names(&self) -> &'static [&'static str] {
                &[$(stringify!($effect)),*]
            }

            fn call_hook(
                self: ::std::rc::Rc<Self>,
                hook: &str,
                _input: $crate::RawPayload,
            ) -> $crate::Task<$crate::FeatureResult<$crate::RawPayload>> {
                $(if hook == $hook {
                    return Box::pin(async move {
                        let input: $input = $crate::decode_payload($hook, _input)?;
                        let output: $output = self.$method(input).await?;
                        Ok($crate::encode_payload(output))
                    });
                })*
                unreachable!("hook `{hook}` is not in hook_names")
            }
        }

        impl $crate::typescript::Describe for $feature {
            fn describe() -> $crate::typescript::Namespace {
                #[allow(unused_mut, reason = "a protocol may be empty")]
                let mut namespace = $crate::typescript::Namespace::new($name);
                $(namespace.add_hook::<$input, $output>($hook);)*
                $(namespace.add_effect::<$effect, $response>(stringify!($effect));)*
                $($(namespace.add_subscription($subscription_name);)*)?
                namespace
            }
        }
    };
}
