//! Proving that the database and its key can be used.

use anyhow::{Context, Result, ensure};

use super::Store;

impl Store {
    /// Reads every page, and makes a write that it takes back.
    pub async fn verify(&self) -> Result<()> {
        self.run(|database| {
            let (path, connection) = (database.path.display(), &mut database.connection);
            let check = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
            let verdict: String = check.unwrap_or_else(|error| error.to_string());
            ensure!(
                verdict == "ok",
                "{path} is damaged ({}). Move it aside, or put a backup in its place.",
                verdict.replace('\n', " ")
            );
            let mut write = || {
                let transaction = connection.transaction()?;
                transaction.execute_batch("CREATE TABLE trial AS SELECT zeroblob(65536)")?;
                transaction.cache_flush()
            };
            write().with_context(|| {
                format!("{path} takes no writes; check its permissions and the free disk space")
            })?;
            database.cipher.check()
        })
        .await
    }
}
