"""The gRPC edge: conversion, status codes, metrics and the server lifecycle."""
