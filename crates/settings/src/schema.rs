//! Every setting, defined once. The order here is the order of the menu and of the reference page.

use crate::choices::*;
use crate::setting::Setting;
use crate::setting::SettingType::*;
use crate::typed::define_settings;
use std::time::Duration;
use strum::VariantNames;

define_settings! {
    context: ContextSettings {
        level: ContextLevel = CONTEXT_LEVEL {
            key: "level", type: Enum(ContextLevel::VARIANTS), default: "off", short_name: "context",
            label: "Context engine",
            description: "lean shortens tool output before it is first sent. deep also evicts old steps when that lowers the cost. The model can retrieve every hidden byte.",
        }
        budget: u32 = CONTEXT_BUDGET {
            key: "budget", type: Integer { min: 0, max: 10_000_000 }, default: "0",
            label: "Context budget",
            description: "Above this many tokens, deep evicts whatever it can, even at a loss. 0 means no budget.",
        }
        protect: Vec<String> = CONTEXT_PROTECT {
            key: "protect", type: TextList, default: "",
            label: "Protected tools and paths",
            description: "Tool names and path globs whose results are never shortened or evicted.",
        }
    }

    t2s: T2sSettings {
        mode: T2sMode = T2S_MODE {
            key: "mode", type: Enum(T2sMode::VARIANTS), default: "t2s", short_name: "t2s",
            label: "Traditional to Simplified",
            description: "Converts the Traditional Chinese that you type into Simplified, which takes fewer tokens. Code, paths, quotes and strings of the project stay as typed.",
        }
    }

    caveman: CavemanSettings {
        level: CavemanLevel = CAVEMAN_LEVEL {
            key: "level", type: Enum(CavemanLevel::VARIANTS), default: "off", short_name: "caveman",
            label: "Caveman",
            description: "Asks for shorter prose. lite keeps whole sentences, full allows fragments, ultra keeps only the facts. micro is full with the smallest prompt.",
        }
    }

    ponytail: PonytailSettings {
        level: PonytailLevel = PONYTAIL_LEVEL {
            key: "level", type: Enum(PonytailLevel::VARIANTS), default: "off", short_name: "ponytail",
            label: "Ponytail",
            description: "Asks for less code. lite mentions the smaller option, full takes it, ultra also prefers deleting and questions the need.",
        }
    }

    rtk: RtkSettings {
        enabled: bool = RTK_ENABLED {
            key: "enabled", type: Boolean, default: "off", short_name: "rtk",
            label: "RTK rewriting",
            description: "Runs shell commands through rtk, which shortens their output. You install rtk yourself.",
        }
        scope: RtkScope = RTK_SCOPE {
            key: "scope", type: Enum(RtkScope::VARIANTS), default: "safe", short_name: "rtk-scope",
            label: "RTK scope",
            description: "safe rewrites only commands tested to give the same result. wide also accepts most of rtk's other rewrites, whose output can be truncated.",
        }
        path: String = RTK_PATH {
            key: "path", type: Path, default: "", short_name: "rtk-path",
            label: "RTK path",
            description: "The rtk program to use. When empty, it is looked up on PATH.",
        }
        rewrite_timeout: Duration = RTK_REWRITE_TIMEOUT {
            key: "rewriteTimeout", type: Integer { min: 1, max: 60_000 }, default: "5000",
            label: "RTK timeout",
            description: "Milliseconds to wait for rtk's response before the original command runs.",
        }
    }

    suggestions: SuggestionsSettings {
        enabled: bool = SUGGESTIONS_ENABLED {
            key: "enabled", type: Boolean, default: "off", short_name: "suggestions",
            label: "Next-prompt suggestions",
            description: "After each run, offers a likely next prompt in the editor. Costs one small model call each time.",
        }
        model: String = SUGGESTIONS_MODEL {
            key: "model", type: Model, default: "", short_name: "suggestions-model",
            label: "Suggestion model",
            description: "The provider/modelId that writes suggestions. When empty, the session's own provider is used.",
        }
        display: SuggestionDisplay = SUGGESTIONS_DISPLAY {
            key: "display", type: Enum(SuggestionDisplay::VARIANTS), default: "ghost",
            label: "Suggestion display",
            description: "Shows a suggestion as ghost text in the editor, or as a line below it.",
        }
        accept_tab: bool = SUGGESTIONS_ACCEPT_TAB {
            key: "acceptTab", type: Boolean, default: "off",
            label: "Tab accepts",
            description: "Lets Tab accept a suggestion, as Right does, while the editor is empty.",
        }
        max_tokens: u32 = SUGGESTIONS_MAX_TOKENS {
            key: "maxTokens", type: Integer { min: 1, max: 100_000 }, default: "256",
            label: "Suggestion tokens",
            description: "The maximum output tokens of one suggestion call.",
        }
        max_chars: u32 = SUGGESTIONS_MAX_CHARS {
            key: "maxChars", type: Integer { min: 1, max: 2_000 }, default: "80",
            label: "Suggestion length",
            description: "A suggestion of more characters than this is dropped.",
        }
    }

    todo: TodoSettings {
        enabled: bool = TODO_ENABLED {
            key: "enabled", type: Boolean, default: "off", short_name: "todo",
            label: "Todo list",
            description: "Gives the model a todo tool, shows its progress, and reminds it of open tasks.",
        }
        reminders_max: u32 = TODO_REMINDERS_MAX {
            key: "remindersMax", type: Integer { min: 0, max: 100 }, default: "3",
            label: "Todo reminders",
            description: "The maximum number of reminders for each prompt when the model stops with tasks open.",
        }
    }

    memory: MemorySettings {
        backend: MemoryBackend = MEMORY_BACKEND {
            key: "backend", type: Enum(MemoryBackend::VARIANTS), default: "off", short_name: "memory",
            label: "Memory",
            description: "Carries facts about this repository from one session to the next. local keeps Markdown files; hindsight uses your Hindsight server.",
        }
        model: String = MEMORY_MODEL {
            key: "model", type: Model, default: "",
            label: "Memory model",
            description: "The provider/modelId that summarizes finished sessions. When empty, only a provider that the session used is called.",
        }
        recall_tokens: u32 = MEMORY_RECALL_TOKENS {
            key: "recallTokens", type: Integer { min: 200, max: 50_000 }, default: "1500",
            label: "Recalled tokens",
            description: "The maximum tokens of memory that a session receives at its start.",
        }
        daily_calls: u32 = MEMORY_DAILY_CALLS {
            key: "dailyCalls", type: Integer { min: 0, max: 10_000 }, default: "30",
            label: "Daily memory calls",
            description: "The maximum background model calls of local memory in a day, over all projects. 0 turns summarizing off.",
        }
        daily_tokens: u32 = MEMORY_DAILY_TOKENS {
            key: "dailyTokens", type: Integer { min: 0, max: 100_000_000 }, default: "200000",
            label: "Daily memory tokens",
            description: "The maximum input and output tokens of those calls in a day.",
        }
    }

    hindsight: HindsightSettings {
        api_url: String = HINDSIGHT_API_URL {
            key: "apiUrl", type: Url, default: "http://localhost:8888",
            env: "HINDSIGHT_API_URL",
            label: "Hindsight address",
            description: "The Hindsight server that stores and recalls memories.",
        }
        api_token: String = HINDSIGHT_API_TOKEN {
            key: "apiToken", type: Secret, default: "",
            env: "HINDSIGHT_API_TOKEN",
            label: "Hindsight token",
            description: "The bearer token for the Hindsight server, if it needs one.",
        }
        bank_id: String = HINDSIGHT_BANK_ID {
            key: "bankId", type: Text, default: "",
            env: "HINDSIGHT_BANK_ID",
            label: "Bank",
            description: "The bank that holds the memories. When empty, it is the agent name.",
        }
        agent_name: String = HINDSIGHT_AGENT_NAME {
            key: "agentName", type: Text, default: "pi",
            env: "HINDSIGHT_AGENT_NAME",
            label: "Agent name",
            description: "Names the bank when no bank is set, so that several agents can share one server.",
        }
        scoping: HindsightScoping = HINDSIGHT_SCOPING {
            key: "scoping", type: Enum(HindsightScoping::VARIANTS), default: "per-project-tagged",
            env: "HINDSIGHT_SCOPING",
            label: "Scoping",
            description: "Keeps repositories apart by a tag in one bank, or by a bank for each. global recalls from every repository.",
        }
        dynamic_bank_id: bool = HINDSIGHT_DYNAMIC_BANK_ID {
            key: "dynamicBankId", type: Boolean, default: "off",
            env: "HINDSIGHT_DYNAMIC_BANK_ID",
            label: "Bank for each project",
            description: "Makes per-project the scoping, unless a scoping is set.",
        }
        auto_recall: bool = HINDSIGHT_AUTO_RECALL {
            key: "autoRecall", type: Boolean, default: "on",
            env: "HINDSIGHT_AUTO_RECALL",
            label: "Recall at the start",
            description: "Sends a session's first prompt to the server, and gives the model what it recalls.",
        }
        auto_retain: bool = HINDSIGHT_AUTO_RETAIN {
            key: "autoRetain", type: Boolean, default: "on",
            env: "HINDSIGHT_AUTO_RETAIN",
            label: "Retain conversations",
            description: "Sends your prompts and the model's replies to the server. When off, only what the retain tool saves is stored.",
        }
        retain_mode: RetainMode = HINDSIGHT_RETAIN_MODE {
            key: "retainMode", type: Enum(RetainMode::VARIANTS), default: "full-session",
            env: "HINDSIGHT_RETAIN_MODE",
            label: "Retain mode",
            description: "full-session appends new turns to one document for the session. last-turn stores each batch of them as a document.",
        }
        retain_every_n_turns: u32 = HINDSIGHT_RETAIN_EVERY_N_TURNS {
            key: "retainEveryNTurns", type: Integer { min: 1, max: 1_000 }, default: "3",
            env: "HINDSIGHT_RETAIN_EVERY_N_TURNS",
            label: "Turns for each retain",
            description: "How many of your turns are batched before they are sent. The remainder is sent when the session ends.",
        }
        recall_budget: RecallBudget = HINDSIGHT_RECALL_BUDGET {
            key: "recallBudget", type: Enum(RecallBudget::VARIANTS), default: "mid",
            env: "HINDSIGHT_RECALL_BUDGET",
            label: "Recall effort",
            description: "How many candidates the server ranks for a recall.",
        }
        recall_max_tokens: u32 = HINDSIGHT_RECALL_MAX_TOKENS {
            key: "recallMaxTokens", type: Integer { min: 1, max: 50_000 }, default: "1024",
            env: "HINDSIGHT_RECALL_MAX_TOKENS",
            label: "Recall size",
            description: "The maximum tokens of memories that the server returns for one recall.",
        }
        recall_types: Vec<RecallType> = HINDSIGHT_RECALL_TYPES {
            key: "recallTypes", type: EnumList(RecallType::VARIANTS), default: "world, experience",
            label: "Recalled types",
            description: "The types of memory that a recall asks the server for.",
        }
        bank_mission: String = HINDSIGHT_BANK_MISSION {
            key: "bankMission", type: Text, default: "",
            env: "HINDSIGHT_BANK_MISSION",
            label: "Bank mission",
            description: "Tells the server what the bank is for, which steers its reflections.",
        }
        request_timeout: Duration = HINDSIGHT_REQUEST_TIMEOUT_MS {
            key: "requestTimeoutMs", type: Integer { min: 100, max: 600_000 }, default: "30000",
            env: "HINDSIGHT_REQUEST_TIMEOUT_MS",
            label: "Request timeout",
            description: "Milliseconds to wait for the server; a reflection gets four times as long. A prompt or an exit waits at most 1.2 s.",
        }
        debug: bool = HINDSIGHT_DEBUG {
            key: "debug", type: Boolean, default: "off",
            env: "HINDSIGHT_DEBUG",
            label: "Hindsight debugging",
            description: "Shows an entry for each request to the server, with its status and time.",
        }
    }

    optimizer: OptimizerSettings {
        notices: NoticeLevel = OPTIMIZER_NOTICES {
            key: "notices", type: Enum(NoticeLevel::VARIANTS), default: "all", short_name: "notices",
            label: "Notices",
            description: "Which notices appear in the conversation. changes hides those that repeat the previous one; warnings hides all but warnings and command replies. Hidden notices are still recorded.",
        }
    }
}

/// Returns the names of the groups in `ext_settings.json` that this package owns.
pub fn list_groups() -> impl Iterator<Item = &'static str> {
    ALL.chunk_by(|setting, next| setting.group == next.group).map(|settings| settings[0].group)
}

/// Returns the settings of `group`.
pub fn list_group_settings(group: &str) -> impl Iterator<Item = &'static Setting> {
    ALL.iter().copied().filter(move |setting| setting.group == group)
}

/// Returns the setting whose short name or `group.key` is `name`, ignoring case.
pub fn find_setting(name: &str) -> Option<&'static Setting> {
    ALL.iter()
        .copied()
        .find(|setting| setting.name().eq_ignore_ascii_case(name) || setting.id().eq_ignore_ascii_case(name))
}
