//! Why an installer failed, read from what it printed and said in our own words.

use std::path::Path;

use cudamedic_core::hide_logins;
use cudamedic_core::text::{list, t};
use url::Url;

use crate::RepairError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trouble {
    DiskFull,
    PathTooLong,
    /// A conda channel's terms of service have not been accepted.
    Terms,
    Corrupt,
    Cut,
    Certificate,
    Login,
    Silence,
    Unreachable,
    /// A rule in the user's settings forbids the download.
    Forbidden,
    NotOnIndex,
    /// The index has the packages, but no versions that go together.
    Conflict,
    Other,
}

/// Phrases of pip, uv and conda in lower case. The first row that has one counts.
const SIGNS: &[(Trouble, &[&str])] = &[
    (Trouble::DiskFull, &["no space left on device", "errno 28", "os error 112", "disk quota exceeded"]),
    (Trouble::PathTooLong, &["winerror 206", "long path support"]),
    (Trouble::Terms, &["condatos"]),
    (
        Trouble::Cut,
        &["incomplete-download", "incompleteread", "connection broken", "error reading a body", "partial file"],
    ),
    (Trouble::Certificate, &["certificate"]),
    (Trouble::Login, &["401 client error", "401 unauthorized", "http error 401", "http 401"]),
    (Trouble::Silence, &["timed out", "network timeout", "timeout was reached"]),
    (
        Trouble::Corrupt,
        &["do not match the hashes", "hash mismatch", "failed to extract", "badzipfile", "checksummismatch"],
    ),
    (
        Trouble::Unreachable,
        &["connection", "failed to fetch", "proxy", "http error", "server error", "urlopen error", "download error"],
    ),
    (
        Trouble::Forbidden,
        &[
            "--require-hashes",
            "requested (constraint)",
            "does not provide upload-time",
            "filtered by `exclude-newer`",
            "network was disabled",
            "ignoring indexes",
            "index lookups were disabled",
        ],
    ),
    (Trouble::NotOnIndex, &["no matching distribution", "there is no version of", "was not found in the"]),
    (Trouble::Conflict, &["resolutionimpossible", "no solution found"]),
];
const REASON_LINES: usize = 4;
const REASON_CHARACTERS: usize = 600;

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub trouble: Trouble,
    /// The server that the installer names.
    pub host: Option<String>,
    /// pip saw no wheel of a package, for whatever reason.
    pub found_nothing: bool,
    /// A server has answered that it has no such file.
    pub is_gone: bool,
    pub error: RepairError,
}

impl Failure {
    /// `pip_log` is empty for other installers. `scratch` is where this one worked.
    pub fn read(program: &str, printed: &str, pip_log: &str, scratch: &Path) -> Self {
        let verdict = verdict(printed);
        let mut text = verdict.as_str();
        // pip also says that it finds no such package when it cannot reach the index.
        let found_nothing = text.contains("No matching distribution");
        if found_nothing {
            text = passed_over(pip_log).unwrap_or("No matching distribution");
        }
        let (trouble, host) = (trouble_in(text), host_in(text));
        let server = host.clone().unwrap_or_else(|| t!("download-some-server").value);
        let reason = reason(&hide_logins(if trouble == Trouble::Forbidden { text } else { &verdict }));
        let error = match trouble {
            Trouble::DiskFull => RepairError::blocked(t!("repair-disk-full", path = scratch.display())),
            Trouble::PathTooLong => RepairError::blocked(t!("repair-long-paths")),
            Trouble::Terms => RepairError::blocked(t!("download-conda-terms", channels = list(channels(text)))),
            Trouble::Corrupt => RepairError::failed(t!("download-corrupt")),
            Trouble::Cut => RepairError::failed(t!("download-cut")),
            Trouble::Certificate => RepairError::failed(t!("download-certificate", server, program)),
            Trouble::Login => RepairError::failed(t!("download-login", server)),
            Trouble::Silence => RepairError::failed(t!("download-silence", server)),
            Trouble::Unreachable => RepairError::failed(t!("download-unreachable", server)),
            Trouble::Forbidden => RepairError::failed(t!("download-forbidden", program, reason)),
            Trouble::NotOnIndex => RepairError::failed(t!("repair-not-on-index", program, reason)),
            Trouble::Conflict | Trouble::Other => RepairError::failed(t!("repair-installer-failed", program, reason)),
        };
        let is_gone = ["404 Not Found", "404 Client Error", "HTTP error 404"].iter().any(|sign| text.contains(sign));
        Self { trouble, host, found_nothing, is_gone, error }
    }

    /// Whether another way of asking might succeed. It would not after a cancellation or on a full disk.
    pub fn allows_another_try(&self) -> bool {
        matches!(self.error, RepairError::Failed(_))
    }
}

impl From<RepairError> for Failure {
    fn from(error: RepairError) -> Self {
        Self { trouble: Trouble::Other, host: None, found_nothing: false, is_gone: false, error }
    }
}

impl From<Failure> for RepairError {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

/// What was printed, but for a traceback's frames, tries that were repeated, and advertisements.
fn verdict(printed: &str) -> String {
    let is_noise =
        |line: &str| line.is_empty() || line.starts_with("[notice]") || line.starts_with("WARNING: Retrying");
    let lines: Vec<&str> = printed.lines().map(str::trim).filter(|line| !is_noise(line)).collect();
    match lines.last() {
        Some(last) if printed.contains("Traceback (most recent call last)") => (*last).to_owned(),
        _ => lines.join("\n"),
    }
}

/// urllib3 names a server as `host='pypi.org'`.
fn host_in(text: &str) -> Option<String> {
    match text.rsplit_once("host='").and_then(|(_, rest)| rest.split_once('\'')) {
        Some((host, _)) => Some(host.to_owned()),
        None => addresses(text).last()?.host_str().map(str::to_owned),
    }
}

fn trouble_in(text: &str) -> Trouble {
    let text = text.to_lowercase();
    let row = SIGNS.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)));
    row.map_or(Trouble::Other, |(trouble, _)| *trouble)
}

/// The last line of pip's log about an index that it did not read. For a package that it lacks, PyTorch's answers 403.
fn passed_over(pip_log: &str) -> Option<&str> {
    let is_absence = |line: &str| line.contains(": 404 ") || line.contains(": 403 ");
    let is_about_index = |line: &str| line.contains("Could not fetch URL") || line.contains("Ignoring indexes");
    let line = pip_log.lines().rfind(|line| is_about_index(line) && !is_absence(line))?;
    line.split_once(' ').map(|(_time, message)| message)
}

/// The addresses in a text, but for links to an installer's own manual.
fn addresses(text: &str) -> impl Iterator<Item = Url> {
    let words = text.split(|c: char| c.is_whitespace() || "()<>`'\"".contains(c));
    let urls = words.filter(|word| word.contains("://")).filter_map(|word| word.trim_end_matches(':').parse().ok());
    urls.filter(|url: &Url| !url.host_str().is_some_and(|host| host.starts_with("docs.") || host == "pip.pypa.io"))
}

/// The channels whose terms conda asks for.
fn channels(printed: &str) -> Vec<String> {
    let commands = printed.lines().filter(|line| line.contains("conda tos accept"));
    commands.flat_map(addresses).map(|url| hide_logins(url.as_str())).collect()
}

/// The last lines, shortened.
fn reason(verdict: &str) -> String {
    let lines: Vec<&str> = verdict.lines().collect();
    let last = &lines[lines.len().saturating_sub(REASON_LINES)..];
    let share = REASON_CHARACTERS / last.len().max(1);
    Vec::from_iter(last.iter().map(|line| String::from_iter(line.chars().take(share.max(200))))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const NO_MATCH: &str = "ERROR: No matching distribution found for torch===2.8.0+cu128";

    fn read(printed: &str, pip_log: &str) -> Failure {
        Failure::read("pip", printed, pip_log, Path::new("scratch"))
    }

    #[test]
    fn an_index_that_pip_passed_over_is_not_said_to_lack_the_build() {
        for (why, trouble) in [
            ("connection error: the connection was closed without a reply from the server.", Trouble::Unreachable),
            ("timed out", Trouble::Silence),
            ("There was a problem confirming the ssl certificate: unknown issuer", Trouble::Certificate),
            ("401 Client Error: Unauthorized", Trouble::Login),
            ("502 Server Error: Bad Gateway", Trouble::Unreachable),
        ] {
            let log = format!("10:22:11,588 Could not fetch URL https://example.org/cu128/torch/: {why} - skipping\n");
            let failure = read(NO_MATCH, &log);
            assert_eq!(failure.trouble, trouble, "{why}");
            assert!(failure.error.to_string().contains("example.org"), "{why}");
        }
        let absent = "10:22:11,588 Could not fetch URL https://example.org/torch/: 403 Client Error: Forbidden";
        assert_eq!(read(NO_MATCH, absent).trouble, Trouble::NotOnIndex);
    }

    #[test]
    fn a_silent_server_is_told_from_a_broken_download() {
        let uv = "error: Failed to download `torch`\n  cause: Failed to download distribution due to network timeout.";
        let pip = "urllib3.exceptions.ReadTimeoutError: HTTPConnectionPool(host='example.org'): Read timed out.";
        assert_eq!([uv, pip].map(|printed| read(printed, "").trouble), [Trouble::Silence; 2]);
    }

    #[test]
    fn a_blocked_file_server_is_named() {
        let printed = "WARNING: Retrying (Retry(total=0)) after connection broken by 'NewConnectionError': /a.whl\n\
            ERROR: Could not install packages due to an OSError: HTTPSConnectionPool(host='pypi.nvidia.com', port=443)";
        let failure = read(printed, "");
        assert_eq!((failure.trouble, failure.host.as_deref()), (Trouble::Unreachable, Some("pypi.nvidia.com")));
    }

    #[test]
    fn unaccepted_terms_are_named_with_their_channels() {
        let printed = "CondaToSNonInteractiveError: Terms of Service have not been accepted.\n\n\
            conda tos accept --override-channels --channel https://repo.anaconda.com/pkgs/main\n\n\
            See:\n\n    https://www.anaconda.com/docs/tools/working-with-conda/channels\n";
        let RepairError::Blocked(why) = read(printed, "").error else { panic!("the user can lift it") };
        assert!(why.contains("terms of service of https://repo.anaconda.com/pkgs/main,"), "{why}");
    }

    #[test]
    fn an_installers_own_words_lose_their_logins() {
        let said = read("error: odd answer from https://token@example.org/simple", "").error.to_string();
        assert!(said.ends_with("https://****@example.org/simple"), "{said}");
    }
}
