//! The settings, and the connection that they describe.

use crate::support::*;

#[test]
fn a_bad_setting_fails_each_call_and_shows_no_secret() {
    let pico = Pico::saying("ok");
    for (name, value) in [
        ("PICO_BASE_URL", ""),
        ("PICO_BASE_URL", "${user_config.base_url}"),
        ("PICO_BASE_URL", "ftp://127.0.0.1"),
        ("PICO_BASE_URL", "http://me:hunter2@127.0.0.1"),
        ("PICO_BASE_URL", "me:hunter2@127.0.0.1"),
        ("PICO_BASE_URL", "http://127.0.0.1/?"),
        ("PICO_TIMEOUT_MS", "2147483648"),
        ("PICO_TIMEOUT_MS", "NaN"),
        ("PICO_MAX_CONCURRENT_REQUESTS", "0"),
        ("PICO_ABORT_ON_CANCEL", "maybe"),
        ("PICO_API_KEY", "hunter2\r\nx-injected: 1"),
        ("PICO_API_KEY", "hunter2é"),
    ] {
        let mut bridge = pico.bridge().env(name, value).start();
        let result = bridge.call(CHAT, json!({"nope": 1}));
        assert_fails(&result, "invalid_configuration", name);
        bridge.stdin = None;
        let log = bridge.exit().1;
        assert!(
            log.contains(name) && !format!("{log}{result}").contains("hunter2"),
            "{log}"
        );
    }
    assert_eq!(pico.count(), 0);
}

#[test]
fn the_base_url_may_have_slashes_a_prefix_or_v1() {
    let pico = Pico::replying(json!({}));
    for (suffix, prefix) in [
        ("//", ""),
        ("/v1", ""),
        ("/v1/ ", ""),
        ("/pico/v1", "/pico"),
        ("/apiv1", "/apiv1"),
    ] {
        let result = Setup::at(&format!("{}{suffix}", pico.url))
            .start()
            .call("pico_server_info", json!({}));
        assert_eq!(result["base_url"], format!("{}{prefix}", pico.url));
        assert_eq!(pico.last().path, format!("{prefix}/api/version"));
    }
}

#[test]
fn flags_outrank_variables_and_placeholders_mean_unset() {
    let pico = Pico::saying("ok");
    let setup = Setup::at("nonsense")
        .env("PICO_API_KEY", "${user_config.api_key}")
        .env("PICO_TIMEOUT_MS", " 3e5 ");
    assert_eq!(
        setup
            .args(&["--base-url", &pico.url, "--max-concurrent-requests", ""])
            .start()
            .chat("q")["answer"],
        "ok"
    );
    assert_eq!(pico.last().headers.get("authorization"), None);
    assert_fails(
        &pico
            .bridge()
            .args(&["--timeout-ms", "-1"])
            .start()
            .chat("q"),
        "invalid_configuration",
        "PICO_TIMEOUT_MS",
    );
}

#[test]
fn proxy_variables_and_missing_roots_do_not_affect_plain_http() {
    let pico = Pico::saying("ok");
    let proxy = Pico::saying("diverted");
    let empty = Folder::with(&[("none.pem", "")]);
    let setup = pico
        .bridge()
        .env("http_proxy", &proxy.url)
        .env("ALL_PROXY", &proxy.url)
        .env("NO_PROXY", "")
        .env("no_proxy", "");
    let mut bridge = setup
        .env("SSL_CERT_FILE", &empty.path("none.pem"))
        .env("SSL_CERT_DIR", &empty.path(""))
        .start();
    assert_eq!(bridge.chat("q")["answer"], "ok");
}

/// Elsewhere the trusted roots are the system's, which a test must not touch.
#[cfg(target_os = "linux")]
#[test]
fn https_works_with_a_trusted_certificate_and_fails_with_another() {
    use std::{
        io::{BufReader, Write},
        net::TcpListener,
        sync::Arc,
    };

    let [ours, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(ours.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "ring is the only provider here")]
    let config = Arc::new(
        rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![ours.cert.der().clone()], key)
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = rustls::StreamOwned::new(
                rustls::ServerConnection::new(config.clone()).unwrap(),
                socket,
            );
            if http::read_head(&mut BufReader::new(&mut stream)).is_some() {
                stream
                    .write_all(
                        b"HTTP/1.1 200 OK\r\ncontent-length: 17\r\n\r\n{\"version\":\"tls\"}",
                    )
                    .unwrap();
            }
        }
    });
    let folder = Folder::new();
    let trusting = |pem: String| {
        Setup::at(&url)
            .env("SSL_CERT_FILE", &folder.write("roots.pem", pem))
            .env("SSL_CERT_DIR", "")
            .start()
    };
    assert_eq!(
        trusting(ours.cert.pem()).call("pico_server_info", json!({}))["version"],
        "tls"
    );
    assert_fails(
        &trusting(other.cert.pem()).call("pico_server_info", json!({})),
        "connection_failed",
        "certificate",
    );
}
