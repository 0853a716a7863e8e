//! What curl's options say about the request.

use super::slots;

/// Short options that take a value, with their long names. Those with none make no difference.
const SHORT: [(char, &str); 26] = [
    ('X', "request"),
    ('H', "header"),
    ('d', "data"),
    ('u', "user"),
    ('b', "cookie"),
    ('A', "user-agent"),
    ('F', "form"),
    ('T', "upload-file"),
    ('K', "config"),
    ('e', ""),
    ('o', ""),
    ('w', ""),
    ('m', ""),
    ('c', ""),
    ('D', ""),
    ('x', ""),
    ('U', ""),
    ('E', ""),
    ('r', ""),
    ('C', ""),
    ('y', ""),
    ('Y', ""),
    ('z', ""),
    ('P', ""),
    ('Q', ""),
    ('t', ""),
];
const USED_WITH_VALUE: &str = "request header data data-raw data-binary data-ascii data-urlencode \
    json user cookie user-agent oauth2-bearer url url-query form form-string upload-file config";
const IGNORED_WITH_VALUE: &str = "referer output output-dir write-out max-time connect-timeout \
    cookie-jar dump-header proxy proxy-user proxy-header noproxy cacert capath cert cert-type key \
    key-type pass ciphers retry retry-delay retry-max-time max-redirs max-filesize limit-rate \
    resolve connect-to interface range stderr trace trace-ascii keepalive-time proto tls-max";

#[derive(Default)]
pub struct Options {
    pub url: Option<String>,
    pub method: Option<String>,
    pub headers: Vec<(String, String)>,
    pub data: Vec<String>,
    pub query: Vec<String>,
    /// `user:password`.
    pub login: Option<String>,
    is_get: bool,
}

impl Options {
    pub fn read(words: Vec<String>) -> Result<Self, String> {
        // A manual may show the shell's prompt too.
        let mut words = words.into_iter().skip_while(|word| word == "$" || word == "%");
        let program = words.next().unwrap_or_default().to_lowercase();
        if !matches!(program.rsplit(['/', '\\']).next(), Some("curl" | "curl.exe")) {
            return Err("this is not a curl command; paste one that starts with curl".into());
        }
        let mut options = Self::default();
        while let Some(word) = words.next() {
            let (name, attached) = if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').unwrap_or((long, ""));
                options.is_get |= name == "get";
                let mut known = USED_WITH_VALUE.split(' ').chain(IGNORED_WITH_VALUE.split(' '));
                let Some(name) = known.find(|it| *it == name) else { continue };
                (name, attached)
            } else if let Some(letters) = word.strip_prefix('-') {
                let valued = letters.char_indices().find_map(|(at, letter)| {
                    SHORT.iter().find(|(it, _)| *it == letter).map(|(_, name)| (at, *name))
                });
                options.is_get |= letters[..valued.map_or(letters.len(), |it| it.0)].contains('G');
                let Some((at, name)) = valued else { continue };
                (name, &letters[at + 1..])
            } else {
                options.take("url", word)?;
                continue;
            };
            let value = if attached.is_empty() { words.next() } else { Some(attached.to_owned()) };
            let cut = "the command's last option has no value; copy the whole command";
            options.take(name, value.ok_or(cut)?)?;
        }
        if options.is_get {
            options.query.append(&mut options.data);
        }
        Ok(options)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// A repeated header becomes one, with its values joined.
    pub fn add_header(&mut self, name: &str, value: &str) {
        match self.headers.iter_mut().find(|(it, _)| it.eq_ignore_ascii_case(name)) {
            Some((_, earlier)) if earlier == value => {}
            Some((_, earlier)) => {
                earlier.push_str(if name.eq_ignore_ascii_case("cookie") { "; " } else { ", " });
                earlier.push_str(value);
            }
            None => self.headers.push((name.to_owned(), value.to_owned())),
        }
    }

    fn take(&mut self, option: &str, value: String) -> Result<(), String> {
        let names_file = match option {
            "header" | "data" | "data-binary" | "data-ascii" | "json" => value.starts_with('@'),
            "data-urlencode" | "url-query" => value.matches(['=', '@']).next() == Some("@"),
            "cookie" => !value.is_empty() && !value.contains('=') && !slots::has_slot(&value),
            "upload-file" | "config" => true,
            _ => false,
        };
        if names_file {
            return Err(format!(
                "--{option} reads a file; write what the file holds in the command"
            ));
        }
        match option {
            "url" if self.url.is_some() => {
                return Err("the command has more than one address; paste one request, with \
                            quotes around each value that holds spaces"
                    .into());
            }
            "url" => self.url = Some(value),
            "request" => self.method = Some(value.to_uppercase()),
            "user" => self.login = Some(value),
            "header" => match value.split_once(':') {
                Some((name, value)) => self.add_header(name.trim(), value.trim()),
                // This is how curl is told to send an empty header.
                None if value.ends_with(';') => {}
                None => return Err("a header has no colon; write it as 'Name: value'".into()),
            },
            "cookie" => self.add_header("Cookie", &value),
            "user-agent" => self.add_header("User-Agent", &value),
            "oauth2-bearer" => self.add_header("Authorization", &format!("Bearer {value}")),
            "data" | "data-raw" | "data-binary" | "data-ascii" | "json" => self.data.push(value),
            "data-urlencode" => self.data.push(encoded_pair(&value)),
            "url-query" => self.query.push(encoded_pair(&value)),
            "form" | "form-string" => {
                return Err("multipart forms cannot be sent; use the API's JSON form, or a \
                            \"command\" target"
                    .into());
            }
            _ => {}
        }
        Ok(())
    }
}

fn encoded_pair(pair: &str) -> String {
    match pair.split_once('=') {
        Some(("", value)) => slots::url_encoded(value),
        Some((name, value)) => format!("{name}={}", slots::url_encoded(value)),
        None => slots::url_encoded(pair),
    }
}
