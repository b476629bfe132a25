# The references' own analysis, as their papers' code has it. benchmarks/deaths_speed.py runs this.
# Prints CPU seconds, whether it pooled, and two totals. Arguments: london|italy, and the table.
suppressMessages({library(dlnm); library(splines)})
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[2])
can_pool <- requireNamespace("mixmeta", quietly = TRUE)

heat <- function(x, deaths, basis, coef, vcov, minimum, warming) {
  root <- chol(vcov)
  draws <- cbind(coef, coef + t(root) %*% matrix(rnorm(1000 * length(coef)), length(coef)))
  of <- function(x) {
    hot <- x > minimum
    centred <- scale(basis(x), basis(minimum), FALSE)[hot, , drop = FALSE]
    colSums(deaths[hot] * (1 - exp(-centred %*% draws)))
  }
  observed <- of(x)
  rbind(observed, observed - of(x - warming))
}
spline_of <- function(x, knots) {
  list(fun = "ns", knots = quantile(x, knots), Boundary.knots = range(x))
}
basis_of <- function(spline) function(x) do.call(onebasis, c(list(x = x), spline))
lowest <- function(x, search, basis, coef) {
  at <- seq(quantile(x, search[1]), quantile(x, search[2]), length.out = 201)
  at[which.min(basis(at) %*% coef)]
}

london <- function() {
  spline <- spline_of(table$tmean, c(0.1, 0.75, 0.9))
  cb <- crossbasis(table$tmean, 21, spline, list(fun = "ns", knots = logknots(21, nk = 3)))
  time <- ns(seq_len(nrow(table)), round(8 * nrow(table) / 365.25))
  reduced <- crossreduce(cb, glm(all ~ cb + dow + time, quasipoisson, table), cen = 19)
  minimum <- lowest(table$tmean, c(0.01, 0.98), basis_of(spline), coef(reduced))
  heat(table$tmean, table$all, basis_of(spline), coef(reduced), vcov(reduced), minimum, 1)
}

italy <- function() {
  fits <- lapply(split(table, table$location), function(all) {
    own <- all[all$year < 2020 | (all$year == 2020 & all$woy <= 3), ]
    spline <- spline_of(own$temp, c(0.1, 0.5, 0.9))
    cb <- crossbasis(own$temp, 3, spline, list(fun = "integer"))
    time <- ns(seq_len(nrow(own)), round(8 * nrow(own) * 7 / 365.25))
    reduced <- crossreduce(cb, glm(mort ~ cb + time, quasipoisson, own), cen = 20)
    list(all = all, x = own$temp, spline = spline, coef = coef(reduced), vcov = vcov(reduced))
  })
  curves <- lapply(fits, function(fit) list(blup = fit$coef, vcov = fit$vcov))
  if (can_pool) {
    y <- t(sapply(fits, `[[`, "coef"))
    climate <- t(sapply(fits, function(fit) c(mean(fit$x), IQR(fit$x))))
    curves <- mixmeta::blup(mixmeta::mixmeta(y ~ climate, lapply(fits, `[[`, "vcov")), vcov = TRUE)
  }
  Reduce(`+`, Map(function(fit, curve) {
    basis <- basis_of(fit$spline)
    weeks <- which(fit$all$year == 2022 & fit$all$woy %in% 22:35)
    deaths <- sapply(weeks, function(week) mean(fit$all$mort[week + 0:3]))
    minimum <- lowest(fit$x, c(0.05, 1), basis, curve$blup)
    heat(fit$all$temp[weeks], deaths, basis, curve$blup, curve$vcov, minimum, 1.9)
  }, fits, curves))
}

times <- sapply(1:3, function(round) sum(system.time(totals <<- get(arguments[1])())[1:2]))
cat(min(times), as.integer(can_pool), totals[, 1], "\n")
