// The theme is kept with this entry of the browser's history, so that a reload returns to it.

const rootStyle = document.documentElement.style;
const rememberTheme = () => history.replaceState(rootStyle.colorScheme, "");

rootStyle.colorScheme = history.state ?? "";
document.getElementById("theme").addEventListener("click", rememberTheme);
addEventListener("hashchange", rememberTheme);
