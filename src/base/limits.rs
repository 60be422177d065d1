//! The bounds on what comes from outside. `docs/limits.md` lists them for users.

use std::{sync::LazyLock, thread, time::Duration};

const MIB: usize = 1 << 20;

pub const REQUEST_BYTES: usize = 128 * MIB;
pub const REPLY_BYTES: usize = 64 * MIB;
pub const IMAGE_BYTES: usize = 128 * MIB;
pub const CALL_IMAGE_BYTES: usize = 512 * MIB;
/// The deepest that serde_json parses.
pub const JSON_DEPTH: usize = 127;
pub const WAITING_CALLS: usize = 16_384;
/// Replies that a stdio client has not read. Past this, nothing more is read or sent.
pub const UNREAD_BYTES: usize = MIB;
pub const SHORTEST_SHUTDOWN_WAIT: Duration = Duration::from_secs(5);

pub const PATH_BYTES: usize = 4096;
pub const FILES: usize = 100_000;
pub const LISTED_FILES: usize = 1_000_000;
pub const TEXT_FILE_BYTES: usize = 2048 * MIB;
/// The longest line or record that a map takes as an item, since it holds that whole.
pub const LINE_BYTES: usize = 8 * MIB;
/// The cells in one row of a CSV file. A spreadsheet has as many columns.
pub const ROW_CELLS: usize = 16_384;
/// A PDF, an Office file, a mailbox or a notebook, which is held whole while it is converted.
pub const DOCUMENT_BYTES: usize = 1024 * MIB;
/// The XML in a Word, OpenDocument or PowerPoint file.
pub const EXPANDED_BYTES: usize = 256 * MIB;
pub const EXPANDED_WORKBOOK_BYTES: usize = 1024 * MIB;
/// The text of one converted document.
pub const EXTRACT_BYTES: usize = 1024 * MIB;
pub const JSON_ARRAY_BYTES: usize = 128 * MIB;
pub const XML_DEPTH: usize = 256;
/// Real pages leave many elements unclosed, so this is far above the depth that their authors
/// meant.
pub const HTML_DEPTH: usize = 4096;
pub const ATTACHMENT_DEPTH: usize = 16;
/// How long a document's reader may go without progress.
pub const READER_SILENCE: Duration = Duration::from_secs(30);
/// The memory that a reader may take, beside twice its file.
pub const READER_BYTES: usize = 1024 * MIB;
/// Parsers recurse. Only the pages that are touched take memory.
pub const READER_STACK_BYTES: usize = 256 * MIB;
/// The filled cells of one sheet.
pub const SHEET_CELLS: usize = 10_000_000;
/// Converted text that is kept between calls, and that one job keeps so as not to convert it twice.
pub const CACHE_BYTES: usize = 64 * MIB;
pub const JOB_TEXT_BYTES: usize = 512 * MIB;
pub const REWRITE_BYTES: usize = 64 * MIB;
/// Asks that did not finish, and whose notes are kept.
pub const KEPT_NOTEBOOKS: usize = 32;
pub const ITEMS_WITH_OUTPUT: usize = 1_000_000;
pub const ITEMS_IN_MEMORY: usize = 100_000;
pub const EXAMPLES: usize = 100_000;
/// How long OCR may take for one page.
pub const OCR_TIME: Duration = Duration::from_secs(60);
pub const PICTURE_PIXELS: u64 = 100_000_000;
/// How many pictures that a call did not name may go to OCR.
pub const UNNAMED_PICTURES: usize = 200;
/// How long a query may run, once its tables are loaded.
pub const QUERY_TIME: Duration = Duration::from_secs(60);
/// What SQLite keeps in memory of its tables, and of each sort, before it uses the disk.
/// More is slower, since a sort's other threads start only when this much is full.
pub const QUERY_CACHE_BYTES: usize = 4 * MIB;
/// All that SQLite may take, for all queries together.
pub const QUERY_MEMORY_BYTES: usize = 1024 * MIB;
/// One value or one row in a query.
pub const QUERY_VALUE_BYTES: usize = 32 * MIB;
/// The rows that a query prints at a terminal, which are held until it ends.
pub const QUERY_RESULT_BYTES: usize = 256 * MIB;
pub const MEDIAN_VALUES: usize = 50_000_000;
/// The text of each of two files that are compared.
pub const COMPARED_BYTES: usize = 128 * MIB;
/// The skipped files of one cause that are named, and the entries of `skipped` in all.
pub const NAMED_SKIPS: usize = 5;
/// If a cause has no more files than this, all are named.
pub const ALL_NAMED_SKIPS: usize = 12;
pub const LISTED_SKIPS: usize = 50;
pub const PAGE_CHARACTERS: usize = 40_000;
const JOB_LANES: usize = 256;
/// How many jobs run at once, each on a thread. Further jobs wait.
const ACTIVE_JOBS: usize = 256;
/// The open files that one job may need: its folders, its outputs, an input and the pipes to its
/// reader.
const FILES_A_JOB: usize = 16;
/// The soft limit on open files that the command asks for. macOS allows no more.
#[cfg(all(unix, feature = "cli"))]
const WANTED_OPEN_FILES: u64 = 10_240;
/// How many finished jobs are kept. Those whose result nobody has collected are counted apart.
pub const KEPT_JOBS: usize = 100;
/// For a result that was collected.
pub const JOB_RETENTION: Duration = Duration::from_secs(60 * 60);

pub const HTTP_CONNECTIONS: usize = 1024;
pub const HTTP_HEADER_BYTES: usize = 64 << 10;
/// Requests being read or worked on, and replies not yet written, of all clients together.
pub const HTTP_BUFFERED_BYTES: usize = 256 * MIB;
/// The longest that a client may send nothing, or read nothing, while it is its turn.
pub const HTTP_SILENCE: Duration = Duration::from_secs(10);
pub const HTTP_BODY_TIME: Duration = Duration::from_secs(120);

/// A size limit as messages name it.
pub fn describe(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}

/// How many cores the bridge may use. It asks once, since Linux answers by reading several files.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// The most requests that one job has under way. Each holds a socket, and may hold an open file
/// too.
pub fn job_lanes() -> usize {
    (spare_open_files() / 3).clamp(1, JOB_LANES)
}

/// How many jobs run at once without running out of open files.
pub fn active_jobs() -> usize {
    (spare_open_files() / FILES_A_JOB).clamp(1, ACTIVE_JOBS)
}

/// A Mac starts a program with a limit of 256 open files, and lets it ask for more.
#[cfg(feature = "cli")]
pub fn raise_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = WANTED_OPEN_FILES.min(maximum.unwrap_or(u64::MAX));
        if current.is_some_and(|current| current < wanted) {
            // If this fails, fewer jobs run at once.
            let _ = setrlimit(
                Resource::Nofile,
                Rlimit {
                    current: Some(wanted),
                    maximum,
                },
            );
        }
    }
}

fn spare_open_files() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return usize::try_from(limit.saturating_sub(32)).unwrap_or(usize::MAX);
    }
    usize::MAX
}
