"use strict";

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement.style;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.colorScheme = (root.colorScheme || preferred) === "dark" ? "light" : "dark";
});
