//! Exact outputs and properties of the redactor.

use redact::{MARK, Redactor};
use serde_json::json;

/// `«` and `»` delimit the secret. `¦` is removed at run time, so that secret scanners do not report this file.
const SECRET_CASES: &[&str] = &[
    "DB_PASSWORD=«hunter2»",
    "Password for admin: «hunter2»",
    "docker login \\\n  -u bob \\\n  -p «swordfish»",
    "ＰＡＳＳＷＯＲＤ：　«ｈｕｎｔｅｒ２»　です",
    "pass\u{200b}word=«swordfish»",
    "«Xk3vQ9zLm2Rt» is the database password",
    "unknown-tool -w «Xk3vQ9zLm2RtB7wp» host",
    "smbclient -U bob%«swordfish» //host/share",
    "log in as admin / «x9$Lm!2qQ#Z»",
    "the key we use in staging, «9f8e7d6c5b4a11229f8e7d6c5b4a1122», expires soon",
    "HEROKU_API_KEY=«123e4567-e89b-12d3-a456-426614174000»",
    "password: «482913»",
    "export PGPASSWORD=«swordfish» && psql",
    "SMTP_PASS=«a&b;c!»\r\nNEXT=1",
    "STRIPE_SECRET_KEY='«two words»'",
    "password: «swordfish»\nuser: bob",
    "**Password:** «hunter2»",
    "password = \"«correct horse»\"",
    r#"{"apiKey": "«abcdef»", "name": "x"}"#,
    r#"{\"client_secret\":\"«abc def»\"}"#,
    r"first\nAPI_TOKEN=«abc»\nlast",
    "aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCY»",
    "Server=db;Password=«p@ss»;Database=app",
    "https://example.test/a?access_token=«a1b2c3d4»&page=2",
    "X-Api-Key: «0123456789abcdef»",
    "mysql --password «hunter2» app",
    "deploy --token=«abc123xyz»",
    "curl -u admin:«swordfish» localhost",
    "The staging password is «hunter2».",
    "my API key is `«9f8e7d6c5b4a»`",
    "資料庫密碼是 «hunter2»，別忘了",
    "密码：«abc12345»",
    "密碼是「«hunter2»」",
    "数据库密码改成了 «hunter2»",
    "密码：«swordfish»",
    "API key 为：«a1b2c3d4e5f6»",
    "password: “«hunter2»”",
    "The password for the staging admin is «hunter2»",
    "the password is \"«swordfish»\"",
    "use password «hunter2» to log in",
    "my token «a1b2c3d4e5f6g7h8» expired",
    "Here is my API key:\n\n«a1b2c3d4e5f6»",
    "password: |\n  «hunter2»\n",
    "password: «swordfish» # staging",
    "user: bob, pass: «hunter2»",
    "| password | «hunter2» |",
    "<password>«hunter2»</password>",
    "<add key=\"ApiKey\" value=\"«a1b2c3»\" />",
    "- name: DB_PASSWORD\n  value: «swordfish»",
    "ENV DB_PASSWORD «hunter2»",
    "DB_PASSWORD ?= «swordfish»",
    "DB_PASSWORD=«pä'ss(w0)rd»",
    "DB_PASSWORD_STAGING=«swordfish»",
    "API_KEY_OPENAI=«a1b2c3d4e5f6»",
    "spring.datasource.password=«dev_pass_word»\nnext=1",
    "password: «super_secret»",
    "password: «Tiger&Lion»",
    "password=«Tiger(2024»)",
    "JWT_SECRET=\"«SUPER_SECRET_123»\"",
    "ADMIN_PASSWORD=\"«{x9Lm2!qq}»\"",
    "ADMIN_PASSWORD=«<9fjK2!aa»",
    "DB_PASSWORD_PRODUCTION=«orchid77»",
    "api_key_prod: «9f8e7d6c5b4a1122aabb»",
    "apiKeyProd = \"«9f8e7d6c»\"",
    "API_KEYS=«9f8e7d6c5b4a1122»",
    "The password for db.example.test is «Orchid77!»",
    "the password on staging is now «Orchid77!»",
    "create user bob identified by '«orchid77»';",
    "curl -ubob:«orchid77» localhost",
    "Uid=bob;PWD=«hunter2»;",
    "const API_KEY: &str = \"«abcdef»\";",
    "password = \"\"\"«swordfish»\"\"\"",
    "define('DB_PASSWORD', '«hunter2»');",
    "user.setPassword(\"«hunter2»\")",
    "CREATE USER bob WITH PASSWORD '«swordfish»';",
    "CREATE USER bob IDENTIFIED BY '«swordfish»';",
    "mysql -uroot -p«swordfish» app",
    "docker login -u bob -p «hunter2» registry.test",
    "redis-cli -a «hunter2» ping",
    "curl --user=bob:«swordfish» localhost",
    "aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG»",
    "bob:«swordfish»@tcp(db:3306)/app",
    r#""auth": "«dXNlcjpwYXNzd29yZDE=»""#,
    "https://example.test/a?v=1&sig=«a1b2c3d4e5f6%3D»&b=2",
    "https://example.test/bot123456789:«AA¦a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q»/getMe",
    "-H 'Cookie: «theme=dark; session=abc»' localhost",
    "Authorization: Bot «a1b2c3d4»",
    "\x1b[32m«ghp¦_0123456789abcdefghijABCDEFGHIJ012345»",
    "postgres://app:«s3cr3t»@db.internal:5432/app",
    "https://bob:«p@ss»@npm.example.test/left-pad@1.0",
    "redis://:«p@ss/word»@cache/0",
    "https://«0123456789abcdef0123456789»@example.test/repo.git",
    "https://«0123456789abcdef0123456789:x-oauth-basic»@example.test/repo.git",
    "https://hooks.slack.com/services/«T000¦00000/B00000000/abcdefgh»",
    "Authorization: Bearer «abcdef»",
    "-H \"authorization: Basic «dXNlcjpwYXNz»\"",
    "send Bearer «a1b2c3d4e5» with it",
    "key «sk-¦ant-api03-Ab3dEf6hIj9kLm2nOp5qRs8t_uVwXyZ», then",
    "«ghp¦_0123456789abcdefghijABCDEFGHIJ012345»",
    "用«AKIA¦IOSFODNN7EXAMPLE»登入",
    "«xoxb¦-1234567890-abcdefABCDEF»",
    "«AIza¦SyA1234567890abcdefghijklmnopqrstuv»",
    "jwt «eyJ¦hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlMTIz». Next",
    "a\n«-----BEGIN RSA ¦PRIVATE KEY-----\r\nMIIEow\r\nAB==\r\n-----END RSA PRIVATE KEY-----»\nb",
    "cut «-----BEGIN ¦PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nMIIEvQIBADANBgkqhkiG9w0B»\nand so on",
    "\"private_key\": \"«-----BEGIN ¦PRIVATE KEY-----\\nMIIE\\n-----END PRIVATE KEY-----»\\n\"",
];

const NON_SECRET_CASES: &[&str] = &[
    "task-internationalization and risk-assessment-framework-2024",
    "sk-learn-pipeline-configuration-v2 npm_config_registry_override_value hf_hub_download_with_retries_and_cache",
    "max_tokens=4096 password_length=12 token_count: 1234567 PWD=/home/a",
    "token = get_token() ; api_key=self.api_key, password=password",
    "password: string; secret: Option<String>, token: Token",
    "const apiKey = process.env.OPENAI_API_KEY;",
    "API_KEY=$API_KEY TOKEN=${{ secrets.TOKEN }} SECRET=<your secret> PASSWORD= next",
    "PASSWORD=os.environ['PASSWORD']",
    "if token == other { Token::Word }",
    "The password is stored in the vault, and the token is refreshed hourly.",
    "Password: ask the team lead",
    "Use bearer authentication: Authorization: Bearer $TOKEN or Bearer <token>",
    "commit 3f95707b9fd92475411ed5f69015aa900d3cfd66, id 123e4567-e89b-12d3-a456-426614174000",
    "http://localhost:8080/@scope/name ssh://git@example.test:22/a postgres://app:${PASSWORD}@db",
    "docker run -u 1000:1000 image; git push -u origin main",
    "key: value, primary_key=id, sort key: created_at2, PRIMARY_KEY=id",
    "a file starts with -----BEGIN CERTIFICATE----- as a rule",
    "PARTITION_KEY=tenant_id SSH_KEY=~/.ssh/id_ed25519 GOOGLE_APPLICATION_CREDENTIALS=/etc/sa.json PWD=/Users/Bob",
    "USE_AUTH=1 SKIP_AUTH=off TOKEN_URL=https://example.test/v2 API_KEY_HEADER=X-Api-Key max_token=4096",
    "The signing key is ed25519. The token is base64-encoded. Move the secret to 1Password. 密钥是 AES-256",
    "The token is `GITHUB_TOKEN_V2`, as in apiKey: 'GEMINI_API_KEY'",
    "fetch(url, { credentials: 'same-origin' }); token = sha256(data); access_token = oauth2_client.token",
    "first_pass = compile\nsecret: Uint8Array\npassword:\n  minLength2: 8",
    "mysql -p app; ssh -p 2222 host; mkdir -p build2024; cache key: 3f95707b9fd92475411e",
    "a token bucket100 and the --password option",
    "password: hashed_password\npassword=db_pass\npassword: var.db_login\npassword = read_line\nf(password=user_text)",
    "SECRET=<base64-value> PASSWORD=<YOUR_PASSWORD_1>\nPASSWORD={0} TOKEN={{ vault_token2 }}",
    "get_secret(\"AI21_API_KEY\") f'password={attrs[2]}' PROMOTED_KEYS=team.id,user.id",
    "sort_keys=True, api_keys = load_keys(), secrets: inherit, ls -u:x, identified by its name",
    "The password in the file is wrong. The token in v2.1 is now optional",
    "docker run --name mysql -p 3307:3306 -d image; tests pass: 142/142",
    "Fixed the token refresh in 3f95707b9fd92475411ed5f69015aa900d3cfd66 and 9fd9247",
    "the password reset for user 123e4567-e89b-12d3-a456-426614174000 failed",
    "auth failed, request id Xk3vQ9zLm2RtB7wp, in pod auth-service-7d9f8b6c5d-x2k4p",
    "toolu_01Xk3vQ9zLm2RtB7wp wrote dist/index-Xk3vQ9zLm2RtB7wp.js and /tmp/tmp.Xk3vQ9zLm2/a",
    "the token is parsed by getOAuth2AccessTokenV2 with X509Certificate and sha256WithRSAEncryption",
    "密碼存放在保險庫，令牌是 JWT",
];

fn redact(text: &str) -> String {
    Redactor::default().redact(text).into_owned()
}

fn assert_idempotent(input: &str) {
    let output = redact(input);
    assert!(output == input || output.contains(MARK), "{input:?}");
    assert_eq!(redact(&output), output, "{input:?}");
}

/// Asserts that each input produces its expected output, and reports every mismatch.
fn assert_outputs(cases: impl Iterator<Item = (String, String)>) {
    let mismatches: Vec<_> = cases
        .map(|(input, expected)| (redact(&input), expected))
        .filter(|(actual, expected)| actual != expected)
        .collect();
    assert!(mismatches.is_empty(), "actual and expected: {mismatches:#?}");
}

#[test]
fn replaces_only_the_secret() {
    assert_outputs(SECRET_CASES.iter().map(|case| {
        let (prefix, remainder) = case.split_once('«').unwrap();
        let (_, suffix) = remainder.split_once('»').unwrap();
        (case.replace(['«', '»', '¦'], ""), format!("{prefix}{MARK}{suffix}"))
    }));
}

#[test]
fn preserves_text_without_secrets() {
    assert_outputs(NON_SECRET_CASES.iter().map(|text| (text.to_string(), text.to_string())));
}

#[test]
fn redacts_the_values_of_secret_named_variables() {
    let redactor = Redactor::from_env([
        ("DEPLOY_TOKEN", "swordfish"),
        ("STRIPE_KEY", "correct horse"),
        ("BACKUP_PASSWORD", "redact"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/account.json"),
        ("PWD", "/Volumes/Work"),
        ("TOKEN_URL", "example.test"),
        ("MAX_TOKENS", "100000"),
        ("SHORT_SECRET", "and"),
        ("EDITOR", "neovim"),
    ]);
    let output = redactor.redact("try swordfish and correct horse, or redact");
    assert_eq!(output, "try [redacted] and [redacted], or [redacted]");
    assert_eq!(redactor.redact(&output), output);
    let public_values = "postgres /etc/account.json /Volumes/Work example.test 100000 neovim";
    assert_eq!(redactor.redact(public_values), public_values);
}

#[test]
fn evaluates_json_strings_with_their_field_names() {
    let mut value = json!({ "password": "swordfish", "id": "Xk3vQ9zLm2RtB7wp", "log": ["TOKEN=a1b2c3d4", 1] });
    Redactor::default().redact_json(&mut value);
    assert_eq!(value, json!({ "password": MARK, "id": "Xk3vQ9zLm2RtB7wp", "log": ["TOKEN=[redacted]", 1] }));
}

#[test]
fn is_idempotent_on_spliced_cases() {
    let cases: Vec<Vec<char>> =
        SECRET_CASES.iter().chain(NON_SECRET_CASES).map(|case| case.replace('¦', "").chars().collect()).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut input = String::new();
        for _ in 0..4 {
            let case = &cases[random.usize(..cases.len())];
            let start = random.usize(..case.len());
            input.extend(&case[start..random.usize(start..=case.len())]);
        }
        assert_idempotent(&input);
    }
}

#[test]
fn is_idempotent_on_nested_syntax() {
    let fragments: Vec<_> =
        "a_KEY¦token¦password¦Bearer ¦=¦:¦: ¦ is ¦Y¦abc123¦ ¦\"¦'¦\\¦(¦&¦://¦@¦/¦.¦curl -u ¦--¦密码¦\
        sk-a1b2c3d4e5f6g7h8i9j0k¦\n¦authorization¦$¦mysql -p¦Cookie: ¦「¦|¦<¦>¦ value=¦@tcp(¦]¦㍉¦\u{3000}"
            .split('¦')
            .collect();
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..10_000 {
        let input: String = (0..random.usize(..12)).map(|_| fragments[random.usize(..fragments.len())]).collect();
        assert_idempotent(&input);
    }
}

/// With a quadratic rule, these inputs do not finish in a practical time.
#[test]
fn handles_long_repetitions_of_a_prefix() {
    let prefixes = [
        "-----BEGIN A----- ",
        "a://b:",
        "token=a(",
        "token:",
        "eyJaaaaaaaa-",
        "secret is ",
        "密碼",
        "curl -u ",
        "ab.",
        "token|",
        "a:\n",
        "sk-",
    ];
    for prefix in prefixes {
        let input = prefix.repeat(10_000);
        assert!(redact(&input).len() <= input.len() * 2);
    }
}
