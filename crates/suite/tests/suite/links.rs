use lockstep_lang::{Link, gallery};

fn shared() -> Link {
    Link {
        text: gallery::find("paxos").unwrap().text.into(),
        run: Some("é & 100%+ #2.".into()),
        step: Some(12),
        is_embedded: false,
    }
}

#[test]
fn a_link_opens_after_a_chat_program_has_touched_it() {
    let url = shared().url("https://example.org/a/#old");
    let encoded: String = url
        .bytes()
        .map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect();
    let wrapped = |gap: &str| {
        url.as_bytes().chunks(61).map(|line| std::str::from_utf8(line).unwrap()).collect::<Vec<_>>().join(gap)
    };
    for touched in [
        format!("{url}."),
        format!("(<{url}>),"),
        format!("{url}&later=1"),
        url.replace('&', "&amp;"),
        encoded,
        wrapped("\r\n  "),
        wrapped("%0D%0A"),
    ] {
        assert_eq!(Link::parse(&touched), Ok(shared()), "{touched}");
    }
}

#[test]
fn a_link_that_is_cut_anywhere_in_its_text_says_so() {
    let url = shared().url("https://example.org/");
    for end in url.find('#').unwrap()..url.find("&run").unwrap() {
        assert!(Link::parse(&url[..end]).unwrap_err().contains("cut short"), "{end}");
    }
}

#[test]
fn a_newer_or_oversized_link_says_which() {
    assert!(Link::parse("#v=2&doc=AwA").unwrap_err().contains("newer version"));
    let of_length = |length| Link::parse(&Link { text: " ".repeat(length), ..Link::default() }.url(""));
    assert!(of_length(1 << 20).is_ok() && of_length((1 << 20) + 1).unwrap_err().contains("1 MiB"));
}
