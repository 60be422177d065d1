//! Cuts a mailbox into its messages. Many programs do not escape a line of the body that starts
//! with "From ", so such a line starts a message only if headers follow it.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A line such as "From someone Tue Mar  3 09:30:00 2026" and any header, or any such line and one
/// of the usual headers with another after it.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?mx-u) ^From\ (?:
          [^\n]* [0-9]:[0-9]{2} [^\n]* [0-9]{4} [^\n]* \n [!-9;-~]+:
        | [^\n]* \n (?i: from|to|date|subject|received|return-path|delivered-to|message-id|mime-version|content-type|x-[!-9;-~]+ ):
          [^\n]* \n (?: [!-9;-~]+: | [\ \t] | \r?\n )
    )";
    Regex::new(pattern).expect("a valid pattern")
});
static ESCAPED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m-u)^>(>*From )").expect("a valid pattern"));

/// Each message without its "From " line. There are none if the mailbox has no such line.
pub fn messages(mailbox: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mailbox = mailbox.strip_prefix(b"\xef\xbb\xbf").unwrap_or(mailbox);
    let mut starts: Vec<usize> = START
        .find_iter(mailbox)
        .map(|found| found.start())
        .collect();
    if mailbox.starts_with(b"From ") && starts.first() != Some(&0) {
        starts.insert(0, 0);
    }
    starts.push(mailbox.len());
    (1..starts.len()).map(move |index| {
        let stored = &mailbox[starts[index - 1]..starts[index]];
        let message = memchr::memchr(b'\n', stored).map_or(&[][..], |end| &stored[end + 1..]);
        ESCAPED.replace_all(message, b"$1").into_owned()
    })
}
