# Rscript praznik.R FILE ROWS K: FILE holds a column-major byte table whose last column is the target.
# Prints one line per criterion: its name, the best of three times, and the picks from 0.
arguments <- commandArgs(trailingOnly = TRUE)
bytes <- as.integer(readBin(arguments[1], "raw", file.size(arguments[1])))
table <- as.data.frame(matrix(bytes, as.integer(arguments[2])))
table[] <- lapply(table, factor)
X <- table[-ncol(table)]
y <- table[[ncol(table)]]
for (name in c("MRMR", "JMI", "JMIM", "CMIM")) {
  select <- getExportedValue("praznik", name)
  seconds <- Inf
  for (run in 1:3) {
    start <- Sys.time()
    picks <- select(X, y, as.integer(arguments[3]), threads = 1)$selection
    seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(name, seconds, picks - 1, "\n")
}
