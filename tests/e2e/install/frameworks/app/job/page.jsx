"use client";
import "../../page.js";

export default function Job() {
  return null;
}
