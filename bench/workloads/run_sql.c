// Usage: program SCRIPT TEXT
// Inserts the text's words into the table `word` of a database in memory, then runs the script.
#include <ctype.h>

#include "common.h"
#include "sqlite3.h"

static void check(sqlite3* database, int status, int expected) {
  if (status != expected) require(0, "SQLite", sqlite3_errmsg(database));
}

static void execute(sqlite3* database, const char* sql) {
  check(database, sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
}

static void insert_words(sqlite3* database, const char* text) {
  execute(database, "CREATE TABLE word(id INTEGER PRIMARY KEY, line INTEGER, text TEXT); BEGIN");
  sqlite3_stmt* insert;
  const char* sql = "INSERT INTO word(line, text) VALUES (?, lower(?))";
  check(database, sqlite3_prepare_v2(database, sql, -1, &insert, NULL), SQLITE_OK);
  for (int line = 1; *text;) {
    int length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    if (!length) {
      line += *text++ == '\n';
      continue;
    }
    sqlite3_bind_int(insert, 1, line);
    sqlite3_bind_text(insert, 2, text, length, SQLITE_STATIC);
    check(database, sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
    text += length;
  }
  sqlite3_finalize(insert);
  execute(database, "COMMIT");
}

static void run_statement(sqlite3* database, sqlite3_stmt* statement) {
  uint64_t sum = 0;
  int rows = 0;
  int status;
  for (; (status = sqlite3_step(statement)) == SQLITE_ROW; rows++) {
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
      const uint8_t* value = sqlite3_column_text(statement, column);
      sum = mix_bytes(mix(sum, column), value, sqlite3_column_bytes(statement, column));
    }
  }
  check(database, status, SQLITE_DONE);
  if (rows) printf("%016" PRIx64 " %d rows\n", sum, rows);
}

int main(int count, char** paths) {
  require(count == 3, paths[0], "needs a script and a text");
  keep_heap();
  Bytes script = read_file(paths[1]);
  Bytes text = read_file(paths[2]);
  sqlite3* database;
  require(sqlite3_open(":memory:", &database) == SQLITE_OK, "SQLite", "did not start");
  execute(database, "PRAGMA temp_store = MEMORY");
  insert_words(database, (char*)text.data);
  for (const char* sql = (char*)script.data; *sql;) {
    sqlite3_stmt* statement;
    check(database, sqlite3_prepare_v2(database, sql, -1, &statement, &sql), SQLITE_OK);
    if (statement) run_statement(database, statement);
    sqlite3_finalize(statement);
  }
  printf("%d changes\n", sqlite3_total_changes(database));
  sqlite3_close(database);
  free(text.data);
  free(script.data);
}
