//! Assembles the package: the list of features, the `/optimizer` command, and integrations with other extensions.

mod controls;
mod integrations;

use context::ContextFeature;
use controls::ControlsFeature;
use integrations::IntegrationsFeature;
use memory::MemoryFeature;
use prompt_modes::PromptModesFeature;
use rtk::RtkFeature;
use runtime::typescript::Describe;
use runtime::{CoreProtocol, Feature, SessionContext};
use savings::SavingsFeature;
use std::rc::Rc;
use suggest::SuggestFeature;
use t2s::T2sFeature;
use todo::TodoFeature;

/// Creates every feature. RTK precedes the context engine, so that the engine shortens the result that RTK patched.
pub fn create_features(session: &SessionContext) -> Vec<Rc<dyn Feature>> {
    vec![
        Rc::new(ControlsFeature::new(session.clone())),
        Rc::new(IntegrationsFeature::new(session.clone())),
        Rc::new(T2sFeature::new(session.clone())),
        Rc::new(PromptModesFeature::new(session.clone())),
        Rc::new(RtkFeature::new(session.clone())),
        Rc::new(ContextFeature::new(session.clone())),
        Rc::new(SavingsFeature::new(session.clone())),
        Rc::new(SuggestFeature::new(session.clone())),
        Rc::new(TodoFeature::new(session.clone())),
        Rc::new(MemoryFeature::new(session.clone())),
    ]
}

/// Returns the TypeScript declarations of every hook, effect and subscription.
pub fn generate_protocol() -> String {
    runtime::typescript::generate_protocol(&[
        CoreProtocol::describe(),
        ControlsFeature::describe(),
        IntegrationsFeature::describe(),
        T2sFeature::describe(),
        PromptModesFeature::describe(),
        RtkFeature::describe(),
        ContextFeature::describe(),
        SavingsFeature::describe().with_type::<savings::MessageComparison>(),
        SuggestFeature::describe(),
        TodoFeature::describe(),
        MemoryFeature::describe(),
    ])
}
