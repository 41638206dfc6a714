//! The Hindsight operations that read or delete one project's memories.

use super::api::{
    Acknowledgment, DocumentPage, MemoryPage, QueryRequest, RecallRequest, RecallResponse, ReflectResponse,
    SOURCE_MEMORY_TYPES, TagFilter, UpdateMemoryRequest, VersionResponse,
};
use super::error::{HindsightError, MIN_SERVER_VERSION, RequestFailure};
use super::transport::{Request, Transport};
use crate::backend::FactPage;
use crate::fact::Fact;
use crate::sanitize::sanitize_message;
use futures_util::future::try_join_all;
use runtime::SessionContext;
use semver::Version;
use settings::schema::{HINDSIGHT_AGENT_NAME, HINDSIGHT_SCOPING};
use settings::{HindsightScoping, RecallType};
use std::cmp::Reverse;
use text::truncate_middle;

/// The server accepts queries of up to 500 tokens.
const MAX_QUERY_BYTES: usize = 1200;
const MAX_REFLECTION_BYTES: usize = 32 << 10;
/// A reflection runs the server's model, so its timeout is this multiple of `hindsight.requestTimeoutMs`.
const REFLECTION_TIMEOUT_FACTOR: u32 = 4;
const PAGE_SIZE: usize = 500;
const MAX_PAGES: usize = 400;

pub(super) struct HindsightClient {
    session: SessionContext,
    pub transport: Transport,
    pub bank_id: String,
    /// The project's tags. New memories get the first; queries match any.
    pub tags: Vec<String>,
    filters_by_tag: bool,
}

impl HindsightClient {
    /// Creates a client for the project with `project_keys`, the first of which is used for new memories.
    pub(super) fn new(session: &SessionContext, project_keys: &[String]) -> Self {
        let settings = session.settings();
        let hindsight = settings.hindsight.clone();
        let is_dynamic = hindsight.dynamic_bank_id && !settings.is_set(&HINDSIGHT_SCOPING);
        let scoping = if is_dynamic { HindsightScoping::PerProject } else { hindsight.scoping };
        let names = [hindsight.bank_id.as_str(), &hindsight.agent_name];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(HINDSIGHT_AGENT_NAME.default);
        let bank_id = match scoping {
            HindsightScoping::PerProject => format!("{name}-{}", project_keys[0]),
            HindsightScoping::PerProjectTagged | HindsightScoping::Global => name.into(),
        };
        Self {
            session: session.clone(),
            transport: Transport::new(session.clone(), hindsight),
            bank_id,
            tags: project_keys.iter().map(|key| format!("project:{key}")).collect(),
            filters_by_tag: scoping == HindsightScoping::PerProjectTagged,
        }
    }

    pub(super) fn describe_bank(&self) -> String {
        format!("the bank {} at {}", self.bank_id, self.transport.address)
    }

    /// Returns a message's `text` without injected blocks, secrets or this server's credentials.
    pub(super) fn sanitize_message(&self, text: &str) -> String {
        sanitize_message(&self.transport.redact_secrets(text), self.session.redactor())
    }

    /// Fails if the server reports a version before [`MIN_SERVER_VERSION`]. A server that reports none passes.
    pub(super) async fn check_server_version(&self) -> Result<(), HindsightError> {
        // Older servers have only `/version`, which a proxy that routes only `/v1` does not forward.
        for segments in [&["v1", "version"][..], &["version"]] {
            let request = self.transport.create_request("GET", segments)?;
            let version = match self.transport.send_request::<VersionResponse>(request).await {
                Ok(response) => Version::parse(&response.api_version).ok(),
                Err(error) if error.is_transient() => return Err(error),
                Err(_) => continue,
            };
            return match version.filter(|version| *version < MIN_SERVER_VERSION) {
                Some(version) => Err(self.transport.create_error(RequestFailure::UnsupportedVersion(version))),
                None => Ok(()),
            };
        }
        Ok(())
    }

    pub(super) async fn recall_memories(&self, query: &str, types: &[RecallType]) -> Result<Vec<Fact>, HindsightError> {
        let max_tokens = self.transport.settings.recall_max_tokens;
        let body = RecallRequest { types, max_tokens, query: self.create_query(query) };
        let request = self.create_request("POST", &["memories", "recall"])?.with_body(&body);
        let response: RecallResponse = self.transport.query_bank(request).await?.unwrap_or_default();
        Ok(response.results.into_facts(|text| self.transport.redact_secrets(text)))
    }

    /// Returns the server's answer to `query`, or `None` if the bank does not exist.
    pub(super) async fn request_reflection(&self, query: &str) -> Result<Option<String>, HindsightError> {
        let mut request = self.create_request("POST", &["reflect"])?.with_body(&self.create_query(query));
        request.timeout *= REFLECTION_TIMEOUT_FACTOR;
        let Some(ReflectResponse { text }) = self.transport.query_bank(request).await? else { return Ok(None) };
        Ok(Some(truncate_middle(&self.transport.redact_secrets(&text), MAX_REFLECTION_BYTES).into_owned()))
    }

    /// Returns the newest `limit` memories that can be invalidated.
    pub(super) async fn list_memories(&self, limit: usize) -> Result<FactPage, HindsightError> {
        // The server filters by one type at a time.
        let pages = try_join_all(SOURCE_MEMORY_TYPES.map(|memory_type| self.fetch_page(memory_type, 0, limit))).await?;
        let total_count = pages.iter().map(|page| page.total_count).sum();
        let mut facts: Vec<_> = pages.into_iter().flat_map(|page| page.facts).collect();
        facts.sort_by_key(|fact| Reverse(fact.date.clone()));
        facts.truncate(limit);
        Ok(FactPage { facts, total_count })
    }

    /// Pages through the memories that can be invalidated until it has found one for each of `id_prefixes`.
    pub(super) async fn find_memories_by_id(&self, id_prefixes: &[&str]) -> Result<Vec<Fact>, HindsightError> {
        let mut facts = Vec::new();
        for memory_type in SOURCE_MEMORY_TYPES {
            for offset in (0..MAX_PAGES).map(|page_index| page_index * PAGE_SIZE) {
                let page = self.fetch_page(memory_type, offset, PAGE_SIZE).await?;
                facts.extend(page.facts.into_iter().filter(|fact| fact.has_id_prefix(id_prefixes)));
                if facts.len() >= id_prefixes.len() {
                    return Ok(facts);
                }
                if offset + PAGE_SIZE >= page.total_count {
                    break;
                }
            }
        }
        Ok(facts)
    }

    pub(super) async fn invalidate_memory(&self, id: &str) -> Result<(), HindsightError> {
        let request = self.create_request("PATCH", &["memories", id])?;
        let Acknowledgment {} =
            self.transport.send_request(request.with_body(&UpdateMemoryRequest { state: "invalidated" })).await?;
        Ok(())
    }

    /// Deletes the documents that have one of the project's tags, and with them their memories.
    pub(super) async fn delete_documents(&self) -> Result<(), HindsightError> {
        for _ in 0..MAX_PAGES {
            let request = self.create_request("GET", &["documents"])?.with_query("limit", PAGE_SIZE);
            let request = self.add_tag_filter(request, "any_strict");
            let page: DocumentPage = self.transport.query_bank(request).await?.unwrap_or_default();
            for document in &page.items {
                // A server that ignored the filter would list the documents of every project.
                if !document.tags.iter().flatten().any(|tag| self.tags.contains(tag)) {
                    return Err(HindsightError::ForeignDocument);
                }
                let request = self.create_request("DELETE", &["documents", &document.id])?;
                let Acknowledgment {} = self.transport.send_request(request).await?;
            }
            if page.items.len() < PAGE_SIZE {
                return Ok(());
            }
        }
        Err(HindsightError::ClearIncomplete)
    }

    async fn fetch_page(
        &self,
        memory_type: RecallType,
        offset: usize,
        limit: usize,
    ) -> Result<FactPage, HindsightError> {
        let mut request = self
            .create_request("GET", &["memories", "list"])?
            .with_query("type", memory_type)
            .with_query("offset", offset)
            .with_query("limit", limit);
        if self.filters_by_tag {
            request = self.add_tag_filter(request, "any");
        }
        let page: MemoryPage = self.transport.query_bank(request).await?.unwrap_or_default();
        Ok(FactPage {
            facts: page.items.into_facts(|text| self.transport.redact_secrets(text)),
            total_count: page.total,
        })
    }

    fn create_request(&self, method: &'static str, segments: &[&str]) -> Result<Request, HindsightError> {
        self.transport.create_bank_request(method, &self.bank_id, segments)
    }

    fn create_query(&self, query: &str) -> QueryRequest<'_> {
        QueryRequest {
            query: truncate_middle(&self.sanitize_message(query), MAX_QUERY_BYTES).into_owned(),
            budget: self.transport.settings.recall_budget,
            tag_filter: self.filters_by_tag.then(|| TagFilter { tags: &self.tags, tags_match: "any" }),
        }
    }

    /// Restricts `request` to the project's tags. The mode `any` also matches untagged items; `any_strict` does not.
    fn add_tag_filter(&self, request: Request, match_mode: &str) -> Request {
        let mut request = request.with_query("tags_match", match_mode);
        for tag in &self.tags {
            request = request.with_query("tags", tag);
        }
        request
    }
}
